# region at line 10
# S0 is from line 14
# S1 is from line 18
domain: "[steps, ny, nx] -> { S0[t, y, x] : 0 <= t < steps and 0 < y <= ny - 2 and 0 < x <= nx - 2; S1[t, y, x] : 0 <= t < steps and 0 < y <= ny - 2 and 0 < x <= nx - 2 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops wave; y_tile: threads; y_tile; x_tile"
    child:
      schedule: "[steps, ny, nx] -> [{ S0[t, y, x] -> [(floor((2*t - y)/256) + floor((2*t + y)/256))]; S1[t, y, x] -> [(floor((2*t - y + 1)/256) + floor((2*t + y + 1)/256))] }, { S0[t, y, x] -> [(floor((2*t + y)/256))]; S1[t, y, x] -> [(floor((2*t + y + 1)/256))] }, { S0[t, y, x] -> [(floor((2*t + y)/20))]; S1[t, y, x] -> [(floor((2*t + y + 1)/20))] }, { S0[t, y, x] -> [(floor((2*t + x)/960))]; S1[t, y, x] -> [(floor((2*t + x + 1)/960))] }]"
      coincident: [ 0, 1, 0, 0 ]
      child:
        mark: "loops t"
        child:
          schedule: "[steps, ny, nx] -> [{ S0[t, y, x] -> [(t)]; S1[t, y, x] -> [(t)] }]"
          child:
            mark: "loops y"
            child:
              schedule: "[steps, ny, nx] -> [{ S0[t, y, x] -> [(y)]; S1[t, y, x] -> [(y + 1)] }]"
              child:
                mark: "loops x: vector, trips 960"
                child:
                  schedule: "[steps, ny, nx] -> [{ S0[t, y, x] -> [(x)]; S1[t, y, x] -> [(x)] }]"
                  coincident: [ 1 ]
                  child:
                    sequence:
                    - filter: "{ S0[t, y, x] }"
                    - filter: "{ S1[t, y, x] }"
