# region at line 10
# S0_0 is from line 13
# S1_1 is from line 14
# S2_2 is from line 18
# S0_3 is from line 13
# S0_4 is from line 13
# S0_5 is from line 13
# S1_6 is from line 14
# S1_7 is from line 14
# S2_8 is from line 18
# S2_9 is from line 18
# S2_10 is from line 18
# S0_11 is from line 13
# S0_12 is from line 13
# S2_13 is from line 18
# S2_14 is from line 18
domain: "[n] -> { S0_0[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and 128*floor(k/128) <= i - 128 and 128*floor(k/128) <= j - 128; S1_1[i, j] : 0 <= i < n and 0 <= j < i and 128*floor(j/128) <= i - 128; S2_2[i, j, k] : 0 <= i < n and i <= j < n and 0 <= k < i and 128*floor(k/128) <= i - 128 and 128*floor(k/128) <= j - 128; S0_3[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and 16*floor(k/16) >= i - 15 and 16*floor(k/16) >= j - 15; S0_4[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and j - 15 <= 16*floor(k/16) <= i - 16; S0_5[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and 16*floor(k/16) <= i - 16 and 16*floor(k/16) <= j - 16; S1_6[i, j] : 0 <= i < n and 0 <= j < i and 128*floor(j/128) >= i - 127 and 16*floor(j/16) >= i - 15; S1_7[i, j] : 0 <= i < n and 0 <= j < i and 128*floor(j/128) >= i - 127 and 16*floor(j/16) <= i - 16; S2_8[i, j, k] : 0 <= i < n and i <= j < n and 0 <= k < i and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and 16*floor(k/16) >= i - 15 and 16*floor(k/16) >= j - 15; S2_9[i, j, k] : 0 <= i < n and i <= j < n and 0 <= k < i and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and i - 15 <= 16*floor(k/16) <= j - 16; S2_10[i, j, k] : 0 <= i < n and i <= j < n and 0 <= k < i and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and 16*floor(k/16) <= i - 16 and 16*floor(k/16) <= j - 16; S0_11[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and j - 127 <= 128*floor(k/128) <= i - 128 and j - 15 <= 16*floor(k/16) <= i - 16; S0_12[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and j - 127 <= 128*floor(k/128) <= i - 128 and 16*floor(k/16) <= i - 16 and 16*floor(k/16) <= j - 16; S2_13[i, j, k] : 0 <= i < n and i <= j < n and 0 <= k < i and i - 127 <= 128*floor(k/128) <= j - 128 and i - 15 <= 16*floor(k/16) <= j - 16; S2_14[i, j, k] : 0 <= i < n and i <= j < n and 0 <= k < i and i - 127 <= 128*floor(k/128) <= j - 128 and 16*floor(k/16) <= i - 16 and 16*floor(k/16) <= j - 16 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops k_tile"
    child:
      schedule: "[n] -> [{ S0_0[i, j, k] -> [(floor((k)/128))]; S1_1[i, j] -> [(floor((j)/128))]; S2_2[i, j, k] -> [(floor((k)/128))]; S0_3[i, j, k] -> [(floor((k)/128))]; S0_4[i, j, k] -> [(floor((k)/128))]; S0_5[i, j, k] -> [(floor((k)/128))]; S1_6[i, j] -> [(floor((j)/128))]; S1_7[i, j] -> [(floor((j)/128))]; S2_8[i, j, k] -> [(floor((k)/128))]; S2_9[i, j, k] -> [(floor((k)/128))]; S2_10[i, j, k] -> [(floor((k)/128))]; S0_11[i, j, k] -> [(floor((k)/128))]; S0_12[i, j, k] -> [(floor((k)/128))]; S2_13[i, j, k] -> [(floor((k)/128))]; S2_14[i, j, k] -> [(floor((k)/128))] }]"
      permutable: 1
      child:
        sequence:
        - filter: "{ S0_3[i, j, k]; S0_4[i, j, k]; S0_5[i, j, k]; S1_6[i, j]; S1_7[i, j]; S2_8[i, j, k]; S2_9[i, j, k]; S2_10[i, j, k] }"
          child:
            mark: "loops k_tile"
            child:
              schedule: "[n] -> [{ S0_3[i, j, k] -> [(floor((k)/16))]; S0_4[i, j, k] -> [(floor((k)/16))]; S0_5[i, j, k] -> [(floor((k)/16))]; S1_6[i, j] -> [(floor((j)/16))]; S1_7[i, j] -> [(floor((j)/16))]; S2_8[i, j, k] -> [(floor((k)/16))]; S2_9[i, j, k] -> [(floor((k)/16))]; S2_10[i, j, k] -> [(floor((k)/16))] }]"
              permutable: 1
              child:
                sequence:
                - filter: "{ S0_3[i, j, k]; S1_6[i, j]; S2_8[i, j, k] }"
                  child:
                    mark: "loops i"
                    child:
                      schedule: "[n] -> [{ S0_3[i, j, k] -> [(i)]; S1_6[i, j] -> [(i)]; S2_8[i, j, k] -> [(i)] }]"
                      child:
                        sequence:
                        - filter: "{ S0_3[i, j, k]; S1_6[i, j] }"
                          child:
                            mark: "loops k; j"
                            child:
                              schedule: "[n] -> [{ S0_3[i, j, k] -> [(k)]; S1_6[i, j] -> [(j)] }, { S0_3[i, j, k] -> [(j)]; S1_6[i, j] -> [(j)] }]"
                              child:
                                sequence:
                                - filter: "{ S0_3[i, j, k] }"
                                - filter: "{ S1_6[i, j] }"
                        - filter: "{ S2_8[i, j, k] }"
                          child:
                            mark: "loops k"
                            child:
                              schedule: "[n] -> [{ S2_8[i, j, k] -> [(k)] }]"
                              child:
                                mark: "loops j: vector, trips 16"
                                child:
                                  schedule: "[n] -> [{ S2_8[i, j, k] -> [(j)] }]"
                                  coincident: [ 1 ]
                - filter: "{ S0_4[i, j, k]; S1_7[i, j] }"
                  child:
                    mark: "loops i_tile: threads; i: jam 4"
                    child:
                      schedule: "[n] -> [{ S0_4[i, j, k] -> [(floor((i)/16))]; S1_7[i, j] -> [(floor((i)/16))] }, { S0_4[i, j, k] -> [(i)]; S1_7[i, j] -> [(i)] }]"
                      coincident: [ 1, 1 ]
                      child:
                        mark: "loops k; j"
                        child:
                          schedule: "[n] -> [{ S0_4[i, j, k] -> [(k)]; S1_7[i, j] -> [(j)] }, { S0_4[i, j, k] -> [(j)]; S1_7[i, j] -> [(j)] }]"
                          child:
                            sequence:
                            - filter: "{ S0_4[i, j, k] }"
                            - filter: "{ S1_7[i, j] }"
                - filter: "{ S2_9[i, j, k] }"
                  child:
                    mark: "loops j_tile: threads"
                    child:
                      schedule: "[n] -> [{ S2_9[i, j, k] -> [(floor((j)/80))] }]"
                      coincident: [ 1 ]
                      child:
                        mark: "loops i"
                        child:
                          schedule: "[n] -> [{ S2_9[i, j, k] -> [(i)] }]"
                          child:
                            mark: "loops k"
                            child:
                              schedule: "[n] -> [{ S2_9[i, j, k] -> [(k)] }]"
                              child:
                                mark: "loops j: vector, trips 80"
                                child:
                                  schedule: "[n] -> [{ S2_9[i, j, k] -> [(j)] }]"
                                  coincident: [ 1 ]
                - filter: "{ S0_5[i, j, k] }"
                  child:
                    mark: "loops i: product, threads, in-place; j; k"
                    child:
                      schedule: "[n] -> [{ S0_5[i, j, k] -> [(i)] }, { S0_5[i, j, k] -> [(j)] }, { S0_5[i, j, k] -> [(k)] }]"
                - filter: "{ S2_10[i, j, k] }"
                  child:
                    mark: "loops i: product, threads, in-place; j; k"
                    child:
                      schedule: "[n] -> [{ S2_10[i, j, k] -> [(i)] }, { S2_10[i, j, k] -> [(j)] }, { S2_10[i, j, k] -> [(k)] }]"
        - filter: "{ S1_1[i, j]; S0_11[i, j, k]; S0_12[i, j, k] }"
          child:
            mark: "loops k_tile"
            child:
              schedule: "[n] -> [{ S1_1[i, j] -> [(floor((j)/16))]; S0_11[i, j, k] -> [(floor((k)/16))]; S0_12[i, j, k] -> [(floor((k)/16))] }]"
              permutable: 1
              child:
                sequence:
                - filter: "{ S1_1[i, j]; S0_11[i, j, k] }"
                  child:
                    mark: "loops i_tile: threads; i: jam 4"
                    child:
                      schedule: "[n] -> [{ S1_1[i, j] -> [(floor((i)/16))]; S0_11[i, j, k] -> [(floor((i)/16))] }, { S1_1[i, j] -> [(i)]; S0_11[i, j, k] -> [(i)] }]"
                      coincident: [ 1, 1 ]
                      child:
                        mark: "loops k"
                        child:
                          schedule: "[n] -> [{ S1_1[i, j] -> [(j)]; S0_11[i, j, k] -> [(k)] }]"
                          child:
                            sequence:
                            - filter: "{ S1_1[i, j] }"
                            - filter: "{ S0_11[i, j, k] }"
                              child:
                                mark: "loops j: vector, trips 16"
                                child:
                                  schedule: "[n] -> [{ S0_11[i, j, k] -> [(j)] }]"
                                  coincident: [ 1 ]
                - filter: "{ S0_12[i, j, k] }"
                  child:
                    mark: "loops i: product, threads, in-place; j; k"
                    child:
                      schedule: "[n] -> [{ S0_12[i, j, k] -> [(i)] }, { S0_12[i, j, k] -> [(j)] }, { S0_12[i, j, k] -> [(k)] }]"
        - filter: "{ S2_13[i, j, k]; S2_14[i, j, k] }"
          child:
            mark: "loops k_tile"
            child:
              schedule: "[n] -> [{ S2_13[i, j, k] -> [(floor((k)/16))]; S2_14[i, j, k] -> [(floor((k)/16))] }]"
              permutable: 1
              child:
                sequence:
                - filter: "{ S2_13[i, j, k] }"
                  child:
                    mark: "loops j_tile: threads"
                    child:
                      schedule: "[n] -> [{ S2_13[i, j, k] -> [(floor((j)/512))] }]"
                      coincident: [ 1 ]
                      child:
                        mark: "loops i"
                        child:
                          schedule: "[n] -> [{ S2_13[i, j, k] -> [(i)] }]"
                          child:
                            mark: "loops k"
                            child:
                              schedule: "[n] -> [{ S2_13[i, j, k] -> [(k)] }]"
                              child:
                                mark: "loops j: vector, trips 512"
                                child:
                                  schedule: "[n] -> [{ S2_13[i, j, k] -> [(j)] }]"
                                  coincident: [ 1 ]
                - filter: "{ S2_14[i, j, k] }"
                  child:
                    mark: "loops i: product, threads, packed; j; k"
                    child:
                      schedule: "[n] -> [{ S2_14[i, j, k] -> [(i)] }, { S2_14[i, j, k] -> [(j)] }, { S2_14[i, j, k] -> [(k)] }]"
        - filter: "{ S0_0[i, j, k] }"
          child:
            mark: "loops i: product, threads, packed; j; k"
            child:
              schedule: "[n] -> [{ S0_0[i, j, k] -> [(i)] }, { S0_0[i, j, k] -> [(j)] }, { S0_0[i, j, k] -> [(k)] }]"
        - filter: "{ S2_2[i, j, k] }"
          child:
            mark: "loops i: product, threads, packed; j; k"
            child:
              schedule: "[n] -> [{ S2_2[i, j, k] -> [(i)] }, { S2_2[i, j, k] -> [(j)] }, { S2_2[i, j, k] -> [(k)] }]"
