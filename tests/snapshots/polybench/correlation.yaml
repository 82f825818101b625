# region at line 14
# S0 is from line 15
# S1 is from line 17
# S2 is from line 18
# S3 is from line 21
# S4 is from line 23
# S5 is from line 24
# S6 is from line 25
# S7 is from line 26
# S8 is from line 30
# S9 is from line 31
# S10 is from line 34
# S11 is from line 36
# S12 is from line 38
# S13 is from line 39
# S14 is from line 42
domain: "[m, n] -> { S0[j] : 0 <= j < m; S1[j, i] : 0 <= j < m and 0 <= i < n; S2[j] : 0 <= j < m; S3[j] : 0 <= j < m; S4[j, i] : 0 <= j < m and 0 <= i < n; S5[j] : 0 <= j < m; S6[j] : 0 <= j < m; S7[j] : 0 <= j < m; S8[i, j] : 0 <= i < n and 0 <= j < m; S9[i, j] : 0 <= i < n and 0 <= j < m; S10[i] : 0 <= i <= m - 2; S11[i, j] : 0 <= i <= m - 2 and i < j < m; S12[i, j, k] : 0 <= i <= m - 2 and i < j < m and 0 <= k < n; S13[i, j] : 0 <= i <= m - 2 and i < j < m; S14[] }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[j]; S1[j, i]; S2[j]; S3[j]; S4[j, i]; S5[j]; S6[j]; S7[j]; S8[i, j]; S9[i, j] }"
      child:
        mark: "loops j_tile: threads"
        child:
          schedule: "[m, n] -> [{ S0[j] -> [(floor((j)/32))]; S1[j, i] -> [(floor((j)/32))]; S2[j] -> [(floor((j)/32))]; S3[j] -> [(floor((j)/32))]; S4[j, i] -> [(floor((j)/32))]; S5[j] -> [(floor((j)/32))]; S6[j] -> [(floor((j)/32))]; S7[j] -> [(floor((j)/32))]; S8[i, j] -> [(floor((j)/32))]; S9[i, j] -> [(floor((j)/32))] }]"
          coincident: [ 1 ]
          child:
            sequence:
            - filter: "{ S0[j] }"
              child:
                mark: "loops j: vector, trips 32"
                child:
                  schedule: "[m, n] -> [{ S0[j] -> [(j)] }]"
                  coincident: [ 1 ]
            - filter: "{ S1[j, i] }"
              child:
                mark: "loops i: jam 4"
                child:
                  schedule: "[m, n] -> [{ S1[j, i] -> [(i)] }]"
                  child:
                    mark: "loops j: vector, trips 32"
                    child:
                      schedule: "[m, n] -> [{ S1[j, i] -> [(j)] }]"
                      coincident: [ 1 ]
            - filter: "{ S2[j] }"
              child:
                mark: "loops j: vector, trips 32"
                child:
                  schedule: "[m, n] -> [{ S2[j] -> [(j)] }]"
                  coincident: [ 1 ]
            - filter: "{ S3[j] }"
              child:
                mark: "loops j: vector, trips 32"
                child:
                  schedule: "[m, n] -> [{ S3[j] -> [(j)] }]"
                  coincident: [ 1 ]
            - filter: "{ S4[j, i] }"
              child:
                mark: "loops i: jam 4"
                child:
                  schedule: "[m, n] -> [{ S4[j, i] -> [(i)] }]"
                  child:
                    mark: "loops j: vector, trips 32"
                    child:
                      schedule: "[m, n] -> [{ S4[j, i] -> [(j)] }]"
                      coincident: [ 1 ]
            - filter: "{ S5[j]; S6[j]; S7[j] }"
              child:
                mark: "loops j: vector, trips 32"
                child:
                  schedule: "[m, n] -> [{ S5[j] -> [(j)]; S6[j] -> [(j)]; S7[j] -> [(j)] }]"
                  coincident: [ 1 ]
                  child:
                    sequence:
                    - filter: "{ S5[j] }"
                    - filter: "{ S6[j] }"
                    - filter: "{ S7[j] }"
            - filter: "{ S8[i, j]; S9[i, j] }"
              child:
                mark: "loops i: jam 4"
                child:
                  schedule: "[m, n] -> [{ S8[i, j] -> [(i)]; S9[i, j] -> [(i)] }]"
                  coincident: [ 1 ]
                  child:
                    mark: "loops j: vector, trips 32"
                    child:
                      schedule: "[m, n] -> [{ S8[i, j] -> [(j)]; S9[i, j] -> [(j)] }]"
                      coincident: [ 1 ]
                      child:
                        sequence:
                        - filter: "{ S8[i, j] }"
                        - filter: "{ S9[i, j] }"
    - filter: "{ S10[i] }"
      child:
        mark: "loops i: vector, trips 1199"
        child:
          schedule: "[m, n] -> [{ S10[i] -> [(i)] }]"
          coincident: [ 1 ]
    - filter: "{ S11[i, j] }"
      child:
        mark: "loops i: threads"
        child:
          schedule: "[m, n] -> [{ S11[i, j] -> [(i)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops j: vector, trips 600"
            child:
              schedule: "[m, n] -> [{ S11[i, j] -> [(j)] }]"
              coincident: [ 1 ]
    - filter: "{ S12[i, j, k] }"
      child:
        mark: "loops i: product, threads, packed; j; k"
        child:
          schedule: "[m, n] -> [{ S12[i, j, k] -> [(i)] }, { S12[i, j, k] -> [(j)] }, { S12[i, j, k] -> [(k)] }]"
    - filter: "{ S13[i, j] }"
      child:
        mark: "loops j_tile: threads; i_tile"
        child:
          schedule: "[m, n] -> [{ S13[i, j] -> [(floor((j)/32))] }, { S13[i, j] -> [(floor((i)/32))] }]"
          permutable: 1
          coincident: [ 1, 0 ]
          child:
            mark: "loops i: vector, trips 32"
            child:
              schedule: "[m, n] -> [{ S13[i, j] -> [(i)] }]"
              coincident: [ 1 ]
              child:
                mark: "loops j"
                child:
                  schedule: "[m, n] -> [{ S13[i, j] -> [(j)] }]"
                  coincident: [ 1 ]
    - filter: "{ S14[] }"
