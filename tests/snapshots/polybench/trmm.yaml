# region at line 10
# S1 is from line 14
# S0_1 is from line 13
# S0_2 is from line 13
# S0_3 is from line 13
domain: "[m, n] -> { S1[i, j] : 0 <= i < m and 0 <= j < n; S0_1[i, j, k] : 0 <= i < m and 0 <= j < n and i < k < m and 128*floor(k/128) > i; S0_2[i, j, k] : 0 <= i < m and 0 <= j < n and i < k < m and 128*floor(k/128) <= i and 16*floor(k/16) <= i; S0_3[i, j, k] : 0 <= i < m and 0 <= j < n and i < k < m and 128*floor(k/128) <= i and 16*floor(k/16) > i }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0_1[i, j, k]; S0_2[i, j, k]; S0_3[i, j, k] }"
      child:
        mark: "loops k_tile"
        child:
          schedule: "[m, n] -> [{ S0_1[i, j, k] -> [(floor((k)/128))]; S0_2[i, j, k] -> [(floor((k)/128))]; S0_3[i, j, k] -> [(floor((k)/128))] }]"
          permutable: 1
          child:
            sequence:
            - filter: "{ S0_1[i, j, k] }"
              child:
                mark: "loops i: product, threads, packed; j; k"
                child:
                  schedule: "[m, n] -> [{ S0_1[i, j, k] -> [(i)] }, { S0_1[i, j, k] -> [(j)] }, { S0_1[i, j, k] -> [(k)] }]"
            - filter: "{ S0_2[i, j, k]; S0_3[i, j, k] }"
              child:
                mark: "loops k_tile"
                child:
                  schedule: "[m, n] -> [{ S0_2[i, j, k] -> [(floor((k)/16))]; S0_3[i, j, k] -> [(floor((k)/16))] }]"
                  permutable: 1
                  child:
                    sequence:
                    - filter: "{ S0_3[i, j, k] }"
                      child:
                        mark: "loops i: product, threads, packed; j; k"
                        child:
                          schedule: "[m, n] -> [{ S0_3[i, j, k] -> [(i)] }, { S0_3[i, j, k] -> [(j)] }, { S0_3[i, j, k] -> [(k)] }]"
                    - filter: "{ S0_2[i, j, k] }"
                      child:
                        mark: "loops j_tile: threads"
                        child:
                          schedule: "[m, n] -> [{ S0_2[i, j, k] -> [(floor((j)/608))] }]"
                          coincident: [ 1 ]
                          child:
                            mark: "loops i"
                            child:
                              schedule: "[m, n] -> [{ S0_2[i, j, k] -> [(i)] }]"
                              child:
                                mark: "loops k"
                                child:
                                  schedule: "[m, n] -> [{ S0_2[i, j, k] -> [(k)] }]"
                                  child:
                                    mark: "loops j: vector, trips 608"
                                    child:
                                      schedule: "[m, n] -> [{ S0_2[i, j, k] -> [(j)] }]"
                                      coincident: [ 1 ]
    - filter: "{ S1[i, j] }"
      child:
        mark: "loops i: threads"
        child:
          schedule: "[m, n] -> [{ S1[i, j] -> [(i)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops j: vector, trips 1200"
            child:
              schedule: "[m, n] -> [{ S1[i, j] -> [(j)] }]"
              coincident: [ 1 ]
