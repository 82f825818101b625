# region at line 11
# S6 is from line 26
# S7 is from line 28
# S8 is from line 29
# S9 is from line 32
# S10 is from line 34
# S11 is from line 35
# S1_6 is from line 15
# S2_7 is from line 16
# S4_8 is from line 21
# S1_9 is from line 15
# S1_10 is from line 15
# S1_11 is from line 15
# S2_12 is from line 16
# S2_13 is from line 16
# S4_14 is from line 21
# S4_15 is from line 21
# S4_16 is from line 21
# S1_17 is from line 15
# S1_18 is from line 15
# S4_19 is from line 21
# S4_20 is from line 21
domain: "[n] -> { S6[i] : 0 <= i < n; S7[i, j] : 0 <= i < n and 0 <= j < i; S8[i] : 0 <= i < n; S9[i] : -n < i <= 0; S10[i, j] : -n < i <= 0 and -i < j < n; S11[i] : -n < i <= 0; S1_6[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and 128*floor(k/128) <= i - 128 and 128*floor(k/128) <= j - 128; S2_7[i, j] : 0 <= i < n and 0 <= j < i and 128*floor(j/128) <= i - 128; S4_8[i, j, k] : 0 <= i < n and i <= j < n and 0 <= k < i and 128*floor(k/128) <= i - 128 and 128*floor(k/128) <= j - 128; S1_9[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and 16*floor(k/16) >= i - 15 and 16*floor(k/16) >= j - 15; S1_10[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and j - 15 <= 16*floor(k/16) <= i - 16; S1_11[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and 16*floor(k/16) <= i - 16 and 16*floor(k/16) <= j - 16; S2_12[i, j] : 0 <= i < n and 0 <= j < i and 128*floor(j/128) >= i - 127 and 16*floor(j/16) >= i - 15; S2_13[i, j] : 0 <= i < n and 0 <= j < i and 128*floor(j/128) >= i - 127 and 16*floor(j/16) <= i - 16; S4_14[i, j, k] : 0 <= i < n and i <= j < n and 0 <= k < i and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and 16*floor(k/16) >= i - 15 and 16*floor(k/16) >= j - 15; S4_15[i, j, k] : 0 <= i < n and i <= j < n and 0 <= k < i and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and i - 15 <= 16*floor(k/16) <= j - 16; S4_16[i, j, k] : 0 <= i < n and i <= j < n and 0 <= k < i and 128*floor(k/128) >= i - 127 and 128*floor(k/128) >= j - 127 and 16*floor(k/16) <= i - 16 and 16*floor(k/16) <= j - 16; S1_17[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and j - 127 <= 128*floor(k/128) <= i - 128 and j - 15 <= 16*floor(k/16) <= i - 16; S1_18[i, j, k] : 0 <= i < n and 0 <= j < i and 0 <= k < j and j - 127 <= 128*floor(k/128) <= i - 128 and 16*floor(k/16) <= i - 16 and 16*floor(k/16) <= j - 16; S4_19[i, j, k] : 0 <= i < n and i <= j < n and 0 <= k < i and i - 127 <= 128*floor(k/128) <= j - 128 and i - 15 <= 16*floor(k/16) <= j - 16; S4_20[i, j, k] : 0 <= i < n and i <= j < n and 0 <= k < i and i - 127 <= 128*floor(k/128) <= j - 128 and 16*floor(k/16) <= i - 16 and 16*floor(k/16) <= j - 16 }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S1_6[i, j, k]; S2_7[i, j]; S4_8[i, j, k]; S1_9[i, j, k]; S1_10[i, j, k]; S1_11[i, j, k]; S2_12[i, j]; S2_13[i, j]; S4_14[i, j, k]; S4_15[i, j, k]; S4_16[i, j, k]; S1_17[i, j, k]; S1_18[i, j, k]; S4_19[i, j, k]; S4_20[i, j, k] }"
      child:
        mark: "loops k_tile"
        child:
          schedule: "[n] -> [{ S1_6[i, j, k] -> [(floor((k)/128))]; S2_7[i, j] -> [(floor((j)/128))]; S4_8[i, j, k] -> [(floor((k)/128))]; S1_9[i, j, k] -> [(floor((k)/128))]; S1_10[i, j, k] -> [(floor((k)/128))]; S1_11[i, j, k] -> [(floor((k)/128))]; S2_12[i, j] -> [(floor((j)/128))]; S2_13[i, j] -> [(floor((j)/128))]; S4_14[i, j, k] -> [(floor((k)/128))]; S4_15[i, j, k] -> [(floor((k)/128))]; S4_16[i, j, k] -> [(floor((k)/128))]; S1_17[i, j, k] -> [(floor((k)/128))]; S1_18[i, j, k] -> [(floor((k)/128))]; S4_19[i, j, k] -> [(floor((k)/128))]; S4_20[i, j, k] -> [(floor((k)/128))] }]"
          permutable: 1
          child:
            sequence:
            - filter: "{ S1_9[i, j, k]; S1_10[i, j, k]; S1_11[i, j, k]; S2_12[i, j]; S2_13[i, j]; S4_14[i, j, k]; S4_15[i, j, k]; S4_16[i, j, k] }"
              child:
                mark: "loops k_tile"
                child:
                  schedule: "[n] -> [{ S1_9[i, j, k] -> [(floor((k)/16))]; S1_10[i, j, k] -> [(floor((k)/16))]; S1_11[i, j, k] -> [(floor((k)/16))]; S2_12[i, j] -> [(floor((j)/16))]; S2_13[i, j] -> [(floor((j)/16))]; S4_14[i, j, k] -> [(floor((k)/16))]; S4_15[i, j, k] -> [(floor((k)/16))]; S4_16[i, j, k] -> [(floor((k)/16))] }]"
                  permutable: 1
                  child:
                    sequence:
                    - filter: "{ S1_9[i, j, k]; S2_12[i, j]; S4_14[i, j, k] }"
                      child:
                        mark: "loops i"
                        child:
                          schedule: "[n] -> [{ S1_9[i, j, k] -> [(i)]; S2_12[i, j] -> [(i)]; S4_14[i, j, k] -> [(i)] }]"
                          child:
                            sequence:
                            - filter: "{ S1_9[i, j, k]; S2_12[i, j] }"
                              child:
                                mark: "loops k; j"
                                child:
                                  schedule: "[n] -> [{ S1_9[i, j, k] -> [(k)]; S2_12[i, j] -> [(j)] }, { S1_9[i, j, k] -> [(j)]; S2_12[i, j] -> [(j)] }]"
                                  child:
                                    sequence:
                                    - filter: "{ S1_9[i, j, k] }"
                                      child:
                                        mark: "accesses 0: { S1_9[i, j, k] -> A[i, j] }; 3: { S1_9[i, j, k] -> A[i, j] }"
                                        child: leaf
                                    - filter: "{ S2_12[i, j] }"
                                      child:
                                        mark: "accesses 0: { S2_12[i, j] -> A[i, j] }"
                                        child: leaf
                            - filter: "{ S4_14[i, j, k] }"
                              child:
                                mark: "loops k"
                                child:
                                  schedule: "[n] -> [{ S4_14[i, j, k] -> [(k)] }]"
                                  child:
                                    mark: "loops j: vector, trips 16"
                                    child:
                                      schedule: "[n] -> [{ S4_14[i, j, k] -> [(j)] }]"
                                      coincident: [ 1 ]
                                      child:
                                        mark: "accesses 0: { S4_14[i, j, k] -> A[i, j] }; 3: { S4_14[i, j, k] -> A[i, j] }"
                                        child: leaf
                    - filter: "{ S1_10[i, j, k]; S2_13[i, j] }"
                      child:
                        mark: "loops i_tile: threads; i: jam 4"
                        child:
                          schedule: "[n] -> [{ S1_10[i, j, k] -> [(floor((i)/16))]; S2_13[i, j] -> [(floor((i)/16))] }, { S1_10[i, j, k] -> [(i)]; S2_13[i, j] -> [(i)] }]"
                          coincident: [ 1, 1 ]
                          child:
                            mark: "loops k; j"
                            child:
                              schedule: "[n] -> [{ S1_10[i, j, k] -> [(k)]; S2_13[i, j] -> [(j)] }, { S1_10[i, j, k] -> [(j)]; S2_13[i, j] -> [(j)] }]"
                              child:
                                sequence:
                                - filter: "{ S1_10[i, j, k] }"
                                  child:
                                    mark: "accesses 0: { S1_10[i, j, k] -> A[i, j] }; 3: { S1_10[i, j, k] -> A[i, j] }"
                                    child: leaf
                                - filter: "{ S2_13[i, j] }"
                                  child:
                                    mark: "accesses 0: { S2_13[i, j] -> A[i, j] }"
                                    child: leaf
                    - filter: "{ S4_15[i, j, k] }"
                      child:
                        mark: "loops j_tile: threads"
                        child:
                          schedule: "[n] -> [{ S4_15[i, j, k] -> [(floor((j)/80))] }]"
                          coincident: [ 1 ]
                          child:
                            mark: "loops i"
                            child:
                              schedule: "[n] -> [{ S4_15[i, j, k] -> [(i)] }]"
                              child:
                                mark: "loops k"
                                child:
                                  schedule: "[n] -> [{ S4_15[i, j, k] -> [(k)] }]"
                                  child:
                                    mark: "loops j: vector, trips 80"
                                    child:
                                      schedule: "[n] -> [{ S4_15[i, j, k] -> [(j)] }]"
                                      coincident: [ 1 ]
                                      child:
                                        mark: "accesses 0: { S4_15[i, j, k] -> A[i, j] }; 3: { S4_15[i, j, k] -> A[i, j] }"
                                        child: leaf
                    - filter: "{ S1_11[i, j, k] }"
                      child:
                        mark: "loops i: product, threads, in-place; j; k"
                        child:
                          schedule: "[n] -> [{ S1_11[i, j, k] -> [(i)] }, { S1_11[i, j, k] -> [(j)] }, { S1_11[i, j, k] -> [(k)] }]"
                          child:
                            mark: "accesses 0: { S1_11[i, j, k] -> A[i, j] }; 3: { S1_11[i, j, k] -> A[i, j] }"
                            child: leaf
                    - filter: "{ S4_16[i, j, k] }"
                      child:
                        mark: "loops i: product, threads, in-place; j; k"
                        child:
                          schedule: "[n] -> [{ S4_16[i, j, k] -> [(i)] }, { S4_16[i, j, k] -> [(j)] }, { S4_16[i, j, k] -> [(k)] }]"
                          child:
                            mark: "accesses 0: { S4_16[i, j, k] -> A[i, j] }; 3: { S4_16[i, j, k] -> A[i, j] }"
                            child: leaf
            - filter: "{ S2_7[i, j]; S1_17[i, j, k]; S1_18[i, j, k] }"
              child:
                mark: "loops k_tile"
                child:
                  schedule: "[n] -> [{ S2_7[i, j] -> [(floor((j)/16))]; S1_17[i, j, k] -> [(floor((k)/16))]; S1_18[i, j, k] -> [(floor((k)/16))] }]"
                  permutable: 1
                  child:
                    sequence:
                    - filter: "{ S2_7[i, j]; S1_17[i, j, k] }"
                      child:
                        mark: "loops i_tile: threads; i: jam 4"
                        child:
                          schedule: "[n] -> [{ S2_7[i, j] -> [(floor((i)/16))]; S1_17[i, j, k] -> [(floor((i)/16))] }, { S2_7[i, j] -> [(i)]; S1_17[i, j, k] -> [(i)] }]"
                          coincident: [ 1, 1 ]
                          child:
                            mark: "loops k"
                            child:
                              schedule: "[n] -> [{ S2_7[i, j] -> [(j)]; S1_17[i, j, k] -> [(k)] }]"
                              child:
                                sequence:
                                - filter: "{ S2_7[i, j] }"
                                  child:
                                    mark: "accesses 0: { S2_7[i, j] -> A[i, j] }"
                                    child: leaf
                                - filter: "{ S1_17[i, j, k] }"
                                  child:
                                    mark: "loops j: vector, trips 16"
                                    child:
                                      schedule: "[n] -> [{ S1_17[i, j, k] -> [(j)] }]"
                                      coincident: [ 1 ]
                                      child:
                                        mark: "accesses 0: { S1_17[i, j, k] -> A[i, j] }; 3: { S1_17[i, j, k] -> A[i, j] }"
                                        child: leaf
                    - filter: "{ S1_18[i, j, k] }"
                      child:
                        mark: "loops i: product, threads, in-place; j; k"
                        child:
                          schedule: "[n] -> [{ S1_18[i, j, k] -> [(i)] }, { S1_18[i, j, k] -> [(j)] }, { S1_18[i, j, k] -> [(k)] }]"
                          child:
                            mark: "accesses 0: { S1_18[i, j, k] -> A[i, j] }; 3: { S1_18[i, j, k] -> A[i, j] }"
                            child: leaf
            - filter: "{ S4_19[i, j, k]; S4_20[i, j, k] }"
              child:
                mark: "loops k_tile"
                child:
                  schedule: "[n] -> [{ S4_19[i, j, k] -> [(floor((k)/16))]; S4_20[i, j, k] -> [(floor((k)/16))] }]"
                  permutable: 1
                  child:
                    sequence:
                    - filter: "{ S4_19[i, j, k] }"
                      child:
                        mark: "loops j_tile: threads"
                        child:
                          schedule: "[n] -> [{ S4_19[i, j, k] -> [(floor((j)/512))] }]"
                          coincident: [ 1 ]
                          child:
                            mark: "loops i"
                            child:
                              schedule: "[n] -> [{ S4_19[i, j, k] -> [(i)] }]"
                              child:
                                mark: "loops k"
                                child:
                                  schedule: "[n] -> [{ S4_19[i, j, k] -> [(k)] }]"
                                  child:
                                    mark: "loops j: vector, trips 512"
                                    child:
                                      schedule: "[n] -> [{ S4_19[i, j, k] -> [(j)] }]"
                                      coincident: [ 1 ]
                                      child:
                                        mark: "accesses 0: { S4_19[i, j, k] -> A[i, j] }; 3: { S4_19[i, j, k] -> A[i, j] }"
                                        child: leaf
                    - filter: "{ S4_20[i, j, k] }"
                      child:
                        mark: "loops i: product, threads, packed; j; k"
                        child:
                          schedule: "[n] -> [{ S4_20[i, j, k] -> [(i)] }, { S4_20[i, j, k] -> [(j)] }, { S4_20[i, j, k] -> [(k)] }]"
                          child:
                            mark: "accesses 0: { S4_20[i, j, k] -> A[i, j] }; 3: { S4_20[i, j, k] -> A[i, j] }"
                            child: leaf
            - filter: "{ S1_6[i, j, k] }"
              child:
                mark: "loops i: product, threads, packed; j; k"
                child:
                  schedule: "[n] -> [{ S1_6[i, j, k] -> [(i)] }, { S1_6[i, j, k] -> [(j)] }, { S1_6[i, j, k] -> [(k)] }]"
                  child:
                    mark: "accesses 0: { S1_6[i, j, k] -> A[i, j] }; 3: { S1_6[i, j, k] -> A[i, j] }"
                    child: leaf
            - filter: "{ S4_8[i, j, k] }"
              child:
                mark: "loops i: product, threads, packed; j; k"
                child:
                  schedule: "[n] -> [{ S4_8[i, j, k] -> [(i)] }, { S4_8[i, j, k] -> [(j)] }, { S4_8[i, j, k] -> [(k)] }]"
                  child:
                    mark: "accesses 0: { S4_8[i, j, k] -> A[i, j] }; 3: { S4_8[i, j, k] -> A[i, j] }"
                    child: leaf
    - filter: "{ S6[i]; S7[i, j]; S8[i] }"
      child:
        mark: "loops i"
        child:
          schedule: "[n] -> [{ S6[i] -> [(i)]; S7[i, j] -> [(i)]; S8[i] -> [(i)] }]"
          child:
            mark: "local w_1: double"
            child:
              sequence:
              - filter: "{ S6[i] }"
                child:
                  mark: "accesses 1: { S6[i] -> w_1[] }"
                  child: leaf
              - filter: "{ S7[i, j] }"
                child:
                  mark: "loops j: vector, trips 1000 (joins S7 at the end)"
                  child:
                    schedule: "[n] -> [{ S7[i, j] -> [(j)] }]"
                    child:
                      mark: "accesses 0: { S7[i, j] -> w_1[] }; 3: { S7[i, j] -> w_1[] }"
                      child: leaf
              - filter: "{ S8[i] }"
                child:
                  mark: "accesses 0: { S8[i] -> w_1[] }"
                  child: leaf
    - filter: "{ S9[i]; S10[i, j]; S11[i] }"
      child:
        mark: "loops i"
        child:
          schedule: "[n] -> [{ S9[i] -> [(i)]; S10[i, j] -> [(i)]; S11[i] -> [(i)] }]"
          child:
            mark: "local w_2: double"
            child:
              sequence:
              - filter: "{ S9[i] }"
                child:
                  mark: "accesses 1: { S9[i] -> w_2[] }"
                  child: leaf
              - filter: "{ S10[i, j] }"
                child:
                  mark: "loops j: vector, trips 1000 (joins S10 at the end)"
                  child:
                    schedule: "[n] -> [{ S10[i, j] -> [(j)] }]"
                    child:
                      mark: "accesses 0: { S10[i, j] -> w_2[] }; 3: { S10[i, j] -> w_2[] }"
                      child: leaf
              - filter: "{ S11[i] }"
                child:
                  mark: "accesses 0: { S11[i] -> w_2[] }"
                  child: leaf
