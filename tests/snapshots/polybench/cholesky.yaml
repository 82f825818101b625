# region at line 12
# S3 is from line 20
# S0_1 is from line 15
# S1_2 is from line 16
# S2_3 is from line 19
# S0_4 is from line 15
# S0_5 is from line 15
# S0_6 is from line 15
# S1_7 is from line 16
# S1_8 is from line 16
# S2_9 is from line 19
# S2_10 is from line 19
# S0_11 is from line 15
# S0_12 is from line 15
domain: "[n] -> { S3[i] : 0 <= i < n; S0_1[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and 128*floor(k/128) <= i - 128 and 128*floor(k/128) <= j - 128; S1_2[i, j] : 0 <= i < n and 0 <= j < i and 128*floor(j/128) <= i - 128; S2_3[i, k] : 0 <= i < n and 0 <= k < i and 128*floor(k/128) <= i - 128; S0_4[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and 16*floor(k/16) >= i - 15 and 16*floor(k/16) >= j - 15; S0_5[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and j - 15 <= 16*floor(k/16) <= i - 16; S0_6[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and 16*floor(k/16) <= i - 16 and 16*floor(k/16) <= j - 16; S1_7[i, j] : 0 <= i < n and 0 <= j < i and 128*floor(j/128) >= i - 127 and 16*floor(j/16) >= i - 15; S1_8[i, j] : 0 <= i < n and 0 <= j < i and 128*floor(j/128) >= i - 127 and 16*floor(j/16) <= i - 16; S2_9[i, k] : 0 <= i < n and 0 <= k < i and 128*floor(k/128) >= i - 127 and 16*floor(k/16) >= i - 15; S2_10[i, k] : 0 <= i < n and 0 <= k < i and 128*floor(k/128) >= i - 127 and 16*floor(k/16) <= i - 16; S0_11[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and j - 127 <= 128*floor(k/128) <= i - 128 and j - 15 <= 16*floor(k/16) <= i - 16; S0_12[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and j - 127 <= 128*floor(k/128) <= i - 128 and 16*floor(k/16) <= i - 16 and 16*floor(k/16) <= j - 16 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops k_tile"
    child:
      schedule: "[n] -> [{ S3[i] -> [(floor((i)/128))]; S0_1[i, j, k] -> [(floor((k)/128))]; S1_2[i, j] -> [(floor((j)/128))]; S2_3[i, k] -> [(floor((k)/128))]; S0_4[i, j, k] -> [(floor((k)/128))]; S0_5[i, j, k] -> [(floor((k)/128))]; S0_6[i, j, k] -> [(floor((k)/128))]; S1_7[i, j] -> [(floor((j)/128))]; S1_8[i, j] -> [(floor((j)/128))]; S2_9[i, k] -> [(floor((k)/128))]; S2_10[i, k] -> [(floor((k)/128))]; S0_11[i, j, k] -> [(floor((k)/128))]; S0_12[i, j, k] -> [(floor((k)/128))] }]"
      permutable: 1
      child:
        sequence:
        - filter: "{ S3[i]; S0_4[i, j, k]; S0_5[i, j, k]; S0_6[i, j, k]; S1_7[i, j]; S1_8[i, j]; S2_9[i, k]; S2_10[i, k] }"
          child:
            mark: "loops k_tile"
            child:
              schedule: "[n] -> [{ S3[i] -> [(floor((i)/16))]; S0_4[i, j, k] -> [(floor((k)/16))]; S0_5[i, j, k] -> [(floor((k)/16))]; S0_6[i, j, k] -> [(floor((k)/16))]; S1_7[i, j] -> [(floor((j)/16))]; S1_8[i, j] -> [(floor((j)/16))]; S2_9[i, k] -> [(floor((k)/16))]; S2_10[i, k] -> [(floor((k)/16))] }]"
              permutable: 1
              child:
                sequence:
                - filter: "{ S3[i]; S0_4[i, j, k]; S1_7[i, j]; S2_9[i, k] }"
                  child:
                    mark: "loops i"
                    child:
                      schedule: "[n] -> [{ S3[i] -> [(i)]; S0_4[i, j, k] -> [(i)]; S1_7[i, j] -> [(i)]; S2_9[i, k] -> [(i)] }]"
                      child:
                        sequence:
                        - filter: "{ S0_4[i, j, k]; S1_7[i, j] }"
                          child:
                            mark: "loops j"
                            child:
                              schedule: "[n] -> [{ S0_4[i, j, k] -> [(j)]; S1_7[i, j] -> [(j)] }]"
                              child:
                                sequence:
                                - filter: "{ S0_4[i, j, k] }"
                                  child:
                                    mark: "loops k: vector, trips 16 (joins S0_4 at the end)"
                                    child:
                                      schedule: "[n] -> [{ S0_4[i, j, k] -> [(k)] }]"
                                - filter: "{ S1_7[i, j] }"
                        - filter: "{ S2_9[i, k] }"
                          child:
                            mark: "loops k: vector, trips 16 (joins S2_9 at the end)"
                            child:
                              schedule: "[n] -> [{ S2_9[i, k] -> [(k)] }]"
                        - filter: "{ S3[i] }"
                - filter: "{ S0_5[i, j, k]; S1_8[i, j] }"
                  child:
                    mark: "loops i_tile: threads; i: jam 4"
                    child:
                      schedule: "[n] -> [{ S0_5[i, j, k] -> [(floor((i)/16))]; S1_8[i, j] -> [(floor((i)/16))] }, { S0_5[i, j, k] -> [(i)]; S1_8[i, j] -> [(i)] }]"
                      coincident: [ 1, 1 ]
                      child:
                        mark: "loops j"
                        child:
                          schedule: "[n] -> [{ S0_5[i, j, k] -> [(j)]; S1_8[i, j] -> [(j)] }]"
                          child:
                            sequence:
                            - filter: "{ S0_5[i, j, k] }"
                              child:
                                mark: "loops k: vector, trips 16 (joins S0_5 at the end)"
                                child:
                                  schedule: "[n] -> [{ S0_5[i, j, k] -> [(k)] }]"
                            - filter: "{ S1_8[i, j] }"
                - filter: "{ S0_6[i, j, k] }"
                  child:
                    mark: "loops i: product, threads, in-place; j; k"
                    child:
                      schedule: "[n] -> [{ S0_6[i, j, k] -> [(i)] }, { S0_6[i, j, k] -> [(j)] }, { S0_6[i, j, k] -> [(k)] }]"
                - filter: "{ S2_10[i, k] }"
                  child:
                    mark: "loops i"
                    child:
                      schedule: "[n] -> [{ S2_10[i, k] -> [(i)] }]"
                      coincident: [ 1 ]
                      child:
                        mark: "loops k: vector, trips 16 (joins S2_10 at the end)"
                        child:
                          schedule: "[n] -> [{ S2_10[i, k] -> [(k)] }]"
        - filter: "{ S1_2[i, j]; S0_11[i, j, k]; S0_12[i, j, k] }"
          child:
            mark: "loops k_tile"
            child:
              schedule: "[n] -> [{ S1_2[i, j] -> [(floor((j)/16))]; S0_11[i, j, k] -> [(floor((k)/16))]; S0_12[i, j, k] -> [(floor((k)/16))] }]"
              permutable: 1
              child:
                sequence:
                - filter: "{ S1_2[i, j]; S0_11[i, j, k] }"
                  child:
                    mark: "loops i_tile: threads; i: jam 4"
                    child:
                      schedule: "[n] -> [{ S1_2[i, j] -> [(floor((i)/16))]; S0_11[i, j, k] -> [(floor((i)/16))] }, { S1_2[i, j] -> [(i)]; S0_11[i, j, k] -> [(i)] }]"
                      coincident: [ 1, 1 ]
                      child:
                        mark: "loops j; k"
                        child:
                          schedule: "[n] -> [{ S1_2[i, j] -> [(j)]; S0_11[i, j, k] -> [(j)] }, { S1_2[i, j] -> [(j)]; S0_11[i, j, k] -> [(k)] }]"
                          child:
                            sequence:
                            - filter: "{ S1_2[i, j] }"
                            - filter: "{ S0_11[i, j, k] }"
                - filter: "{ S0_12[i, j, k] }"
                  child:
                    mark: "loops i: product, threads, in-place; j; k"
                    child:
                      schedule: "[n] -> [{ S0_12[i, j, k] -> [(i)] }, { S0_12[i, j, k] -> [(j)] }, { S0_12[i, j, k] -> [(k)] }]"
        - filter: "{ S0_1[i, j, k] }"
          child:
            mark: "loops i: product, threads, packed; j; k"
            child:
              schedule: "[n] -> [{ S0_1[i, j, k] -> [(i)] }, { S0_1[i, j, k] -> [(j)] }, { S0_1[i, j, k] -> [(k)] }]"
        - filter: "{ S2_3[i, k] }"
          child:
            mark: "loops i: threads"
            child:
              schedule: "[n] -> [{ S2_3[i, k] -> [(i)] }]"
              coincident: [ 1 ]
              child:
                mark: "loops k: vector, trips 128 (joins S2_3 at the end)"
                child:
                  schedule: "[n] -> [{ S2_3[i, k] -> [(k)] }]"
