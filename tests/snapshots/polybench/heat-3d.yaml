# region at line 9
# S0 is from line 13
# S1 is from line 20
domain: "[tsteps, n] -> { S0[t, i, j, k] : 0 < t <= tsteps and 0 < i <= n - 2 and 0 < j <= n - 2 and 0 < k <= n - 2; S1[t, i, j, k] : 0 < t <= tsteps and 0 < i <= n - 2 and 0 < j <= n - 2 and 0 < k <= n - 2 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops wave; i_tile: threads; j_tile"
    child:
      schedule: "[tsteps, n] -> [{ S0[t, i, j, k] -> [(floor((2*t - i)/16) + floor((2*t + i)/16))]; S1[t, i, j, k] -> [(floor((2*t - i + 1)/16) + floor((2*t + i + 1)/16))] }, { S0[t, i, j, k] -> [(floor((2*t + i)/16))]; S1[t, i, j, k] -> [(floor((2*t + i + 1)/16))] }, { S0[t, i, j, k] -> [(floor((2*t + j)/8))]; S1[t, i, j, k] -> [(floor((2*t + j + 1)/8))] }]"
      coincident: [ 0, 1, 0 ]
      child:
        mark: "loops t"
        child:
          schedule: "[tsteps, n] -> [{ S0[t, i, j, k] -> [(t)]; S1[t, i, j, k] -> [(t)] }]"
          child:
            mark: "loops i"
            child:
              schedule: "[tsteps, n] -> [{ S0[t, i, j, k] -> [(i)]; S1[t, i, j, k] -> [(i + 1)] }]"
              child:
                mark: "loops j"
                child:
                  schedule: "[tsteps, n] -> [{ S0[t, i, j, k] -> [(j)]; S1[t, i, j, k] -> [(j)] }]"
                  coincident: [ 1 ]
                  child:
                    mark: "loops k: vector, trips 118"
                    child:
                      schedule: "[tsteps, n] -> [{ S0[t, i, j, k] -> [(k)]; S1[t, i, j, k] -> [(k)] }]"
                      coincident: [ 1 ]
                      child:
                        sequence:
                        - filter: "{ S0[t, i, j, k] }"
                        - filter: "{ S1[t, i, j, k] }"
