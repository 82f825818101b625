# region at line 9
# S0 is from line 12
# S1 is from line 15
domain: "[tsteps, n] -> { S0[t, i, j] : 0 <= t < tsteps and 0 < i <= n - 2 and 0 < j <= n - 2; S1[t, i, j] : 0 <= t < tsteps and 0 < i <= n - 2 and 0 < j <= n - 2 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops wave; i_tile: threads; i_tile; j_tile"
    child:
      schedule: "[tsteps, n] -> [{ S0[t, i, j] -> [(floor((2*t - i)/216) + floor((2*t + i)/216))]; S1[t, i, j] -> [(floor((2*t - i + 1)/216) + floor((2*t + i + 1)/216))] }, { S0[t, i, j] -> [(floor((2*t + i)/216))]; S1[t, i, j] -> [(floor((2*t + i + 1)/216))] }, { S0[t, i, j] -> [(floor((2*t + i)/20))]; S1[t, i, j] -> [(floor((2*t + i + 1)/20))] }, { S0[t, i, j] -> [(floor((2*t + j)/640))]; S1[t, i, j] -> [(floor((2*t + j + 1)/640))] }]"
      coincident: [ 0, 1, 0, 0 ]
      child:
        mark: "loops t"
        child:
          schedule: "[tsteps, n] -> [{ S0[t, i, j] -> [(t)]; S1[t, i, j] -> [(t)] }]"
          child:
            mark: "loops i"
            child:
              schedule: "[tsteps, n] -> [{ S0[t, i, j] -> [(i)]; S1[t, i, j] -> [(i + 1)] }]"
              child:
                mark: "loops j: vector, trips 640"
                child:
                  schedule: "[tsteps, n] -> [{ S0[t, i, j] -> [(j)]; S1[t, i, j] -> [(j)] }]"
                  coincident: [ 1 ]
                  child:
                    sequence:
                    - filter: "{ S0[t, i, j] }"
                    - filter: "{ S1[t, i, j] }"
