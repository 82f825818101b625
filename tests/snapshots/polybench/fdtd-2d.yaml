# region at line 10
# S0 is from line 12
# S1 is from line 15
# S2 is from line 18
# S3 is from line 21
domain: "[tmax, nx, ny] -> { S0[t, j] : 0 <= t < tmax and 0 <= j < ny; S1[t, i, j] : 0 <= t < tmax and 0 < i < nx and 0 <= j < ny; S2[t, i, j] : 0 <= t < tmax and 0 <= i < nx and 0 < j < ny; S3[t, i, j] : 0 <= t < tmax and 0 <= i <= nx - 2 and 0 <= j <= ny - 2 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops wave; i_tile: threads; i_tile; j_tile"
    child:
      schedule: "[tmax, nx, ny] -> [{ S0[t, j] -> [(2*floor((t)/160))]; S1[t, i, j] -> [(floor((t - i)/160) + floor((t + i)/160))]; S2[t, i, j] -> [(floor((t - i)/160) + floor((t + i)/160))]; S3[t, i, j] -> [(floor((t - i)/160) + floor((t + i + 1)/160))] }, { S0[t, j] -> [(floor((t)/160))]; S1[t, i, j] -> [(floor((t + i)/160))]; S2[t, i, j] -> [(floor((t + i)/160))]; S3[t, i, j] -> [(floor((t + i + 1)/160))] }, { S0[t, j] -> [(floor((t)/16))]; S1[t, i, j] -> [(floor((t + i)/16))]; S2[t, i, j] -> [(floor((t + i)/16))]; S3[t, i, j] -> [(floor((t + i + 1)/16))] }, { S0[t, j] -> [(floor((t + j)/576))]; S1[t, i, j] -> [(floor((t + j)/576))]; S2[t, i, j] -> [(floor((t + j)/576))]; S3[t, i, j] -> [(floor((t + j + 1)/576))] }]"
      coincident: [ 0, 1, 0, 0 ]
      child:
        mark: "loops t"
        child:
          schedule: "[tmax, nx, ny] -> [{ S0[t, j] -> [(t)]; S1[t, i, j] -> [(t)]; S2[t, i, j] -> [(t)]; S3[t, i, j] -> [(t)] }]"
          child:
            sequence:
            - filter: "{ S0[t, j] }"
              child:
                mark: "loops j: vector, trips 576"
                child:
                  schedule: "[tmax, nx, ny] -> [{ S0[t, j] -> [(j)] }]"
                  coincident: [ 1 ]
            - filter: "{ S1[t, i, j]; S2[t, i, j]; S3[t, i, j] }"
              child:
                mark: "loops i"
                child:
                  schedule: "[tmax, nx, ny] -> [{ S1[t, i, j] -> [(i)]; S2[t, i, j] -> [(i)]; S3[t, i, j] -> [(i + 1)] }]"
                  child:
                    mark: "loops j: vector, trips 576"
                    child:
                      schedule: "[tmax, nx, ny] -> [{ S1[t, i, j] -> [(j)]; S2[t, i, j] -> [(j)]; S3[t, i, j] -> [(j)] }]"
                      coincident: [ 1 ]
                      child:
                        sequence:
                        - filter: "{ S1[t, i, j] }"
                        - filter: "{ S2[t, i, j] }"
                        - filter: "{ S3[t, i, j] }"
