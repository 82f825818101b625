# region at line 11
# S0 is from line 12
# S1 is from line 14
# S2 is from line 15
# S3 is from line 19
# S4 is from line 22
# S5 is from line 24
# S6 is from line 25
# S7 is from line 26
domain: "[m, n] -> { S0[j] : 0 <= j < m; S1[j, i] : 0 <= j < m and 0 <= i < n; S2[j] : 0 <= j < m; S3[i, j] : 0 <= i < n and 0 <= j < m; S4[i, j] : 0 <= i < m and i <= j < m; S5[i, j, k] : 0 <= i < m and i <= j < m and 0 <= k < n; S6[i, j] : 0 <= i < m and i <= j < m; S7[i, j] : 0 <= i < m and i <= j < m }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[j]; S1[j, i]; S2[j]; S3[i, j] }"
      child:
        mark: "loops j_tile: threads"
        child:
          schedule: "[m, n] -> [{ S0[j] -> [(floor((j)/32))]; S1[j, i] -> [(floor((j)/32))]; S2[j] -> [(floor((j)/32))]; S3[i, j] -> [(floor((j)/32))] }]"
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
            - filter: "{ S3[i, j] }"
              child:
                mark: "loops i: jam 4"
                child:
                  schedule: "[m, n] -> [{ S3[i, j] -> [(i)] }]"
                  coincident: [ 1 ]
                  child:
                    mark: "loops j: vector, trips 32"
                    child:
                      schedule: "[m, n] -> [{ S3[i, j] -> [(j)] }]"
                      coincident: [ 1 ]
    - filter: "{ S4[i, j] }"
      child:
        mark: "loops i: threads"
        child:
          schedule: "[m, n] -> [{ S4[i, j] -> [(i)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops j: vector, trips 600"
            child:
              schedule: "[m, n] -> [{ S4[i, j] -> [(j)] }]"
              coincident: [ 1 ]
    - filter: "{ S5[i, j, k] }"
      child:
        mark: "loops i: product, threads, packed; j; k"
        child:
          schedule: "[m, n] -> [{ S5[i, j, k] -> [(i)] }, { S5[i, j, k] -> [(j)] }, { S5[i, j, k] -> [(k)] }]"
    - filter: "{ S6[i, j] }"
      child:
        mark: "loops i: threads"
        child:
          schedule: "[m, n] -> [{ S6[i, j] -> [(i)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops j: vector, trips 600"
            child:
              schedule: "[m, n] -> [{ S6[i, j] -> [(j)] }]"
              coincident: [ 1 ]
    - filter: "{ S7[i, j] }"
      child:
        mark: "loops j_tile: threads; i_tile"
        child:
          schedule: "[m, n] -> [{ S7[i, j] -> [(floor((j)/32))] }, { S7[i, j] -> [(floor((i)/32))] }]"
          permutable: 1
          coincident: [ 1, 0 ]
          child:
            mark: "loops i: vector, trips 32"
            child:
              schedule: "[m, n] -> [{ S7[i, j] -> [(i)] }]"
              coincident: [ 1 ]
              child:
                mark: "loops j"
                child:
                  schedule: "[m, n] -> [{ S7[i, j] -> [(j)] }]"
                  coincident: [ 1 ]
