# region at line 10
# S0_0 is from line 13
# S0_1 is from line 13
# S0_2 is from line 13
# S0_3 is from line 13
# S0_4 is from line 13
# Copy_0 is from line 13
# Copy_1 is from line 13
# Copy_2 is from line 13
# Copy_3 is from line 13
# Copy_4 is from line 13
# Copy_5 is from line 13
# Copy_6 is from line 13
# Copy_7 is from line 13
# S0_13 is from line 13
# S0_14 is from line 13
# S0_15 is from line 13
# S0_16 is from line 13
# S0_17 is from line 13
# S0_18 is from line 13
# S0_19 is from line 13
# S0_20 is from line 13
# S0_21 is from line 13
# S0_22 is from line 13
# S0_23 is from line 13
# S0_24 is from line 13
domain: "[n] -> { S0_0[k, i, j] : 0 <= k < n and 0 <= i < n and 0 <= j < n and i - 63 <= 64*floor(k/64) <= i and j - 63 <= 64*floor(k/64) <= j; S0_1[k, i, j] : 0 <= k < n and 0 <= i < n and 0 <= j < n and 64*floor(k/64) > i and 64*floor(k/64) > j; S0_2[k, i, j] : 0 <= k < n and 0 <= i < n and 0 <= j < n and i < 64*floor(k/64) <= j - 64; S0_3[k, i, j] : 0 <= k < n and 0 <= i < n and 0 <= j < n and j < 64*floor(k/64) <= i - 64; S0_4[k, i, j] : 0 <= k < n and 0 <= i < n and 0 <= j < n and 64*floor(k/64) <= i - 64 and 64*floor(k/64) <= j - 64; Copy_0[k, i, 0] : n > 0 and 64 <= k < n and 0 <= i < n and 64*floor(k/64) > i; Copy_1[k, 0, j] : n > 0 and 64 <= k < n and 0 <= j < n and 64*floor(k/64) > j; Copy_2[k, i, j] : 0 <= k < n and 0 <= i < n and 0 <= j < n and i + 65 <= j <= k + 64 and j > k and j mod 64 = 0; Copy_3[k, 0, j] : n > 0 and 64 <= k < n and 0 <= j < n and 64*floor(k/64) <= j - 64; Copy_4[k, i, 0] : n > 0 and 64 <= k < n and 0 <= i < n and 64*floor(k/64) <= i - 64; Copy_5[k, i, j] : 0 <= k < n and 0 <= i < n and k < i <= k + 64 and 0 <= j < n and j <= i - 65 and i mod 64 = 0; Copy_6[k, i, j] : 0 <= k < n and 0 <= i < n and 0 <= j < n and k < j <= k + 64 and j <= i and j mod 64 = 0; Copy_7[k, i, j] : 0 <= k < n and 0 <= i < n and k < i <= k + 64 and 0 <= j < n and j >= i and i mod 64 = 0; S0_13[k, i, k] : 0 <= k < n and 0 <= i < n and 64*floor(k/64) > i; S0_14[k, i, j] : 0 <= k < n and 0 <= i < n and 0 <= j < n and j < k and i < 64*floor(k/64) <= j and 64*floor(k/64) >= j - 63; S0_15[k, i, j] : 0 <= k < n and 0 <= i < n and 0 <= j < n and j > k and i < 64*floor(k/64) <= j and 64*floor(k/64) >= j - 63; S0_16[k, k, j] : 0 <= k < n and 0 <= j < n and 64*floor(k/64) > j; S0_17[k, i, j] : 0 <= k < n and 0 <= i < n and i < k and 0 <= j < n and i - 63 <= 64*floor(k/64) <= i and 64*floor(k/64) > j; S0_18[k, i, j] : 0 <= k < n and 0 <= i < n and i > k and 0 <= j < n and i - 63 <= 64*floor(k/64) <= i and 64*floor(k/64) > j; S0_19[k, k, j] : 0 <= k < n and 0 <= j < n and 64*floor(k/64) <= j - 64; S0_20[k, i, j] : 0 <= k < n and 0 <= i < n and i < k and 0 <= j < n and i - 63 <= 64*floor(k/64) <= i and 64*floor(k/64) <= j - 64; S0_21[k, i, j] : 0 <= k < n and 0 <= i < n and i > k and 0 <= j < n and i - 63 <= 64*floor(k/64) <= i and 64*floor(k/64) <= j - 64; S0_22[k, i, k] : 0 <= k < n and 0 <= i < n and 64*floor(k/64) <= i - 64; S0_23[k, i, j] : 0 <= k < n and 0 <= i < n and 0 <= j < n and j < k and j - 63 <= 64*floor(k/64) <= j and 64*floor(k/64) <= i - 64; S0_24[k, i, j] : 0 <= k < n and 0 <= i < n and 0 <= j < n and j > k and j - 63 <= 64*floor(k/64) <= j and 64*floor(k/64) <= i - 64 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops k_tile"
    child:
      schedule: "[n] -> [{ S0_0[k, i, j] -> [(floor((k)/64))]; S0_1[k, i, j] -> [(floor((k)/64))]; S0_2[k, i, j] -> [(floor((k)/64))]; S0_3[k, i, j] -> [(floor((k)/64))]; S0_4[k, i, j] -> [(floor((k)/64))]; Copy_0[k, i, j] -> [(floor((k)/64))]; Copy_1[k, i, j] -> [(floor((k)/64))]; Copy_2[k, i, j] -> [(floor((k)/64))]; Copy_3[k, i, j] -> [(floor((k)/64))]; Copy_4[k, i, j] -> [(floor((k)/64))]; Copy_5[k, i, j] -> [(floor((k)/64))]; Copy_6[k, i, j] -> [(floor((k)/64))]; Copy_7[k, i, j] -> [(floor((k)/64))]; S0_13[k, i, j] -> [(floor((k)/64))]; S0_14[k, i, j] -> [(floor((k)/64))]; S0_15[k, i, j] -> [(floor((k)/64))]; S0_16[k, i, j] -> [(floor((k)/64))]; S0_17[k, i, j] -> [(floor((k)/64))]; S0_18[k, i, j] -> [(floor((k)/64))]; S0_19[k, i, j] -> [(floor((k)/64))]; S0_20[k, i, j] -> [(floor((k)/64))]; S0_21[k, i, j] -> [(floor((k)/64))]; S0_22[k, i, j] -> [(floor((k)/64))]; S0_23[k, i, j] -> [(floor((k)/64))]; S0_24[k, i, j] -> [(floor((k)/64))] }]"
      permutable: 1
      child:
        mark: "local path_saved[n - 1][64]: i32; path_saved_1[64][n - 1]: i32; path_saved_2[n - 65][64]: i32; path_saved_3[64][n - 128]: i32; path_saved_4[n - 128][64]: i32; path_saved_5[64][n - 65]: i32; path_saved_6[n - 64][64]: i32; path_saved_7[64][n - 64]: i32"
        child:
          sequence:
          - filter: "{ S0_0[k, i, j]; Copy_0[k, i, j]; Copy_1[k, i, j]; Copy_2[k, i, j]; Copy_3[k, i, j]; Copy_4[k, i, j]; Copy_5[k, i, j]; Copy_6[k, i, j]; Copy_7[k, i, j]; S0_13[k, i, j]; S0_14[k, i, j]; S0_15[k, i, j]; S0_16[k, i, j]; S0_17[k, i, j]; S0_18[k, i, j]; S0_19[k, i, j]; S0_20[k, i, j]; S0_21[k, i, j]; S0_22[k, i, j]; S0_23[k, i, j]; S0_24[k, i, j] }"
            child:
              mark: "loops k"
              child:
                schedule: "[n] -> [{ S0_0[k, i, j] -> [(k)]; Copy_0[k, i, j] -> [(k)]; Copy_1[k, i, j] -> [(k)]; Copy_2[k, i, j] -> [(k)]; Copy_3[k, i, j] -> [(k)]; Copy_4[k, i, j] -> [(k)]; Copy_5[k, i, j] -> [(k)]; Copy_6[k, i, j] -> [(k)]; Copy_7[k, i, j] -> [(k)]; S0_13[k, i, j] -> [(k)]; S0_14[k, i, j] -> [(k)]; S0_15[k, i, j] -> [(k)]; S0_16[k, i, j] -> [(k)]; S0_17[k, i, j] -> [(k)]; S0_18[k, i, j] -> [(k)]; S0_19[k, i, j] -> [(k)]; S0_20[k, i, j] -> [(k)]; S0_21[k, i, j] -> [(k)]; S0_22[k, i, j] -> [(k)]; S0_23[k, i, j] -> [(k)]; S0_24[k, i, j] -> [(k)] }]"
                child:
                  sequence:
                  - filter: "{ Copy_0[k, i, j] }"
                    child:
                      mark: "loops i: vector, trips 2800"
                      child:
                        schedule: "[n] -> [{ Copy_0[k, i, j] -> [(i)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "accesses 0: { Copy_0[k, i, j] -> path[i, k] }; 1: { Copy_0[k, i, j] -> path_saved[i, k - 64*floor((k)/64)] }"
                          child: leaf
                  - filter: "{ S0_13[k, i, j]; S0_14[k, i, j]; S0_15[k, i, j] }"
                    child:
                      sequence:
                      - filter: "{ S0_14[k, i, j] }"
                        child:
                          mark: "loops i_tile: threads; i: jam 4"
                          child:
                            schedule: "[n] -> [{ S0_14[k, i, j] -> [(floor((i)/16))] }, { S0_14[k, i, j] -> [(i)] }]"
                            coincident: [ 1, 1 ]
                            child:
                              mark: "loops j: vector, trips 64"
                              child:
                                schedule: "[n] -> [{ S0_14[k, i, j] -> [(j)] }]"
                                coincident: [ 1 ]
                      - filter: "{ S0_13[k, i, j] }"
                        child:
                          mark: "loops i: vector, trips 2800"
                          child:
                            schedule: "[n] -> [{ S0_13[k, i, j] -> [(i)] }]"
                            coincident: [ 1 ]
                            child:
                              mark: "loops j"
                              child:
                                schedule: "[n] -> [{ S0_13[k, i, j] -> [(j)] }]"
                                coincident: [ 1 ]
                      - filter: "{ S0_15[k, i, j] }"
                        child:
                          mark: "loops i_tile: threads; i: jam 4"
                          child:
                            schedule: "[n] -> [{ S0_15[k, i, j] -> [(floor((i)/16))] }, { S0_15[k, i, j] -> [(i)] }]"
                            coincident: [ 1, 1 ]
                            child:
                              mark: "loops j: vector, trips 64"
                              child:
                                schedule: "[n] -> [{ S0_15[k, i, j] -> [(j)] }]"
                                coincident: [ 1 ]
                  - filter: "{ Copy_1[k, i, j] }"
                    child:
                      mark: "loops j: vector, trips 2800"
                      child:
                        schedule: "[n] -> [{ Copy_1[k, i, j] -> [(j)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "accesses 0: { Copy_1[k, i, j] -> path[k, j] }; 1: { Copy_1[k, i, j] -> path_saved_1[k - 64*floor((k)/64), j] }"
                          child: leaf
                  - filter: "{ S0_16[k, i, j]; S0_17[k, i, j]; S0_18[k, i, j] }"
                    child:
                      sequence:
                      - filter: "{ S0_17[k, i, j] }"
                        child:
                          mark: "loops i_tile: threads; i: jam 4"
                          child:
                            schedule: "[n] -> [{ S0_17[k, i, j] -> [(floor((i)/16))] }, { S0_17[k, i, j] -> [(i)] }]"
                            coincident: [ 1, 1 ]
                            child:
                              mark: "loops j: vector, trips 2800"
                              child:
                                schedule: "[n] -> [{ S0_17[k, i, j] -> [(j)] }]"
                                coincident: [ 1 ]
                      - filter: "{ S0_16[k, i, j] }"
                        child:
                          mark: "loops j: vector, trips 2800"
                          child:
                            schedule: "[n] -> [{ S0_16[k, i, j] -> [(j)] }]"
                            coincident: [ 1 ]
                            child:
                              mark: "loops i"
                              child:
                                schedule: "[n] -> [{ S0_16[k, i, j] -> [(i)] }]"
                                coincident: [ 1 ]
                      - filter: "{ S0_18[k, i, j] }"
                        child:
                          mark: "loops i_tile: threads; i: jam 4"
                          child:
                            schedule: "[n] -> [{ S0_18[k, i, j] -> [(floor((i)/16))] }, { S0_18[k, i, j] -> [(i)] }]"
                            coincident: [ 1, 1 ]
                            child:
                              mark: "loops j: vector, trips 2800"
                              child:
                                schedule: "[n] -> [{ S0_18[k, i, j] -> [(j)] }]"
                                coincident: [ 1 ]
                  - filter: "{ S0_0[k, i, j] }"
                    child:
                      mark: "loops i: jam 4 (along diagonals); j"
                      child:
                        schedule: "[n] -> [{ S0_0[k, i, j] -> [(i)] }, { S0_0[k, i, j] -> [(j)] }]"
                  - filter: "{ Copy_2[k, i, j] }"
                    child:
                      mark: "loops i: vector, trips 2800"
                      child:
                        schedule: "[n] -> [{ Copy_2[k, i, j] -> [(i)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "accesses 0: { Copy_2[k, i, j] -> path[i, k] }; 1: { Copy_2[k, i, j] -> path_saved_2[i, k - 64*floor((k)/64)] }"
                          child: leaf
                  - filter: "{ Copy_3[k, i, j] }"
                    child:
                      mark: "loops j: vector, trips 2800"
                      child:
                        schedule: "[n] -> [{ Copy_3[k, i, j] -> [(j)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "accesses 0: { Copy_3[k, i, j] -> path[k, j] }; 1: { Copy_3[k, i, j] -> path_saved_3[k - 64*floor((k)/64), j - 128] }"
                          child: leaf
                  - filter: "{ S0_19[k, i, j]; S0_20[k, i, j]; S0_21[k, i, j] }"
                    child:
                      sequence:
                      - filter: "{ S0_20[k, i, j] }"
                        child:
                          mark: "loops i_tile: threads; i: jam 4"
                          child:
                            schedule: "[n] -> [{ S0_20[k, i, j] -> [(floor((i)/16))] }, { S0_20[k, i, j] -> [(i)] }]"
                            coincident: [ 1, 1 ]
                            child:
                              mark: "loops j: vector, trips 2800"
                              child:
                                schedule: "[n] -> [{ S0_20[k, i, j] -> [(j)] }]"
                                coincident: [ 1 ]
                      - filter: "{ S0_19[k, i, j] }"
                        child:
                          mark: "loops j: vector, trips 2800"
                          child:
                            schedule: "[n] -> [{ S0_19[k, i, j] -> [(j)] }]"
                            coincident: [ 1 ]
                            child:
                              mark: "loops i"
                              child:
                                schedule: "[n] -> [{ S0_19[k, i, j] -> [(i)] }]"
                                coincident: [ 1 ]
                      - filter: "{ S0_21[k, i, j] }"
                        child:
                          mark: "loops i_tile: threads; i: jam 4"
                          child:
                            schedule: "[n] -> [{ S0_21[k, i, j] -> [(floor((i)/16))] }, { S0_21[k, i, j] -> [(i)] }]"
                            coincident: [ 1, 1 ]
                            child:
                              mark: "loops j: vector, trips 2800"
                              child:
                                schedule: "[n] -> [{ S0_21[k, i, j] -> [(j)] }]"
                                coincident: [ 1 ]
                  - filter: "{ Copy_4[k, i, j] }"
                    child:
                      mark: "loops i: vector, trips 2800"
                      child:
                        schedule: "[n] -> [{ Copy_4[k, i, j] -> [(i)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "accesses 0: { Copy_4[k, i, j] -> path[i, k] }; 1: { Copy_4[k, i, j] -> path_saved_4[i - 128, k - 64*floor((k)/64)] }"
                          child: leaf
                  - filter: "{ S0_22[k, i, j]; S0_23[k, i, j]; S0_24[k, i, j] }"
                    child:
                      sequence:
                      - filter: "{ S0_23[k, i, j] }"
                        child:
                          mark: "loops i_tile: threads; i: jam 4"
                          child:
                            schedule: "[n] -> [{ S0_23[k, i, j] -> [(floor((i)/16))] }, { S0_23[k, i, j] -> [(i)] }]"
                            coincident: [ 1, 1 ]
                            child:
                              mark: "loops j: vector, trips 64"
                              child:
                                schedule: "[n] -> [{ S0_23[k, i, j] -> [(j)] }]"
                                coincident: [ 1 ]
                      - filter: "{ S0_22[k, i, j] }"
                        child:
                          mark: "loops i: vector, trips 2800"
                          child:
                            schedule: "[n] -> [{ S0_22[k, i, j] -> [(i)] }]"
                            coincident: [ 1 ]
                            child:
                              mark: "loops j"
                              child:
                                schedule: "[n] -> [{ S0_22[k, i, j] -> [(j)] }]"
                                coincident: [ 1 ]
                      - filter: "{ S0_24[k, i, j] }"
                        child:
                          mark: "loops i_tile: threads; i: jam 4"
                          child:
                            schedule: "[n] -> [{ S0_24[k, i, j] -> [(floor((i)/16))] }, { S0_24[k, i, j] -> [(i)] }]"
                            coincident: [ 1, 1 ]
                            child:
                              mark: "loops j: vector, trips 64"
                              child:
                                schedule: "[n] -> [{ S0_24[k, i, j] -> [(j)] }]"
                                coincident: [ 1 ]
                  - filter: "{ Copy_5[k, i, j] }"
                    child:
                      mark: "loops j: vector, trips 2800"
                      child:
                        schedule: "[n] -> [{ Copy_5[k, i, j] -> [(j)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "accesses 0: { Copy_5[k, i, j] -> path[k, j] }; 1: { Copy_5[k, i, j] -> path_saved_5[k - 64*floor((k)/64), j] }"
                          child: leaf
                  - filter: "{ Copy_6[k, i, j] }"
                    child:
                      mark: "loops i: vector, trips 2800"
                      child:
                        schedule: "[n] -> [{ Copy_6[k, i, j] -> [(i)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "accesses 0: { Copy_6[k, i, j] -> path[i, k] }; 1: { Copy_6[k, i, j] -> path_saved_6[i - 64, k - 64*floor((k)/64)] }"
                          child: leaf
                  - filter: "{ Copy_7[k, i, j] }"
                    child:
                      mark: "loops j: vector, trips 2800"
                      child:
                        schedule: "[n] -> [{ Copy_7[k, i, j] -> [(j)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "accesses 0: { Copy_7[k, i, j] -> path[k, j] }; 1: { Copy_7[k, i, j] -> path_saved_7[k - 64*floor((k)/64), j - 64] }"
                          child: leaf
          - filter: "{ S0_1[k, i, j] }"
            child:
              mark: "loops k: product, threads, packed; i; j"
              child:
                schedule: "[n] -> [{ S0_1[k, i, j] -> [(k)] }, { S0_1[k, i, j] -> [(i)] }, { S0_1[k, i, j] -> [(j)] }]"
                child:
                  mark: "accesses 1: { S0_1[k, i, j] -> path_saved[i, k - 64*floor((k)/64)] }; 2: { S0_1[k, i, j] -> path_saved_1[k - 64*floor((k)/64), j] }"
                  child: leaf
          - filter: "{ S0_2[k, i, j] }"
            child:
              mark: "loops k: product, threads, packed; i; j"
              child:
                schedule: "[n] -> [{ S0_2[k, i, j] -> [(k)] }, { S0_2[k, i, j] -> [(i)] }, { S0_2[k, i, j] -> [(j)] }]"
                child:
                  mark: "accesses 1: { S0_2[k, i, j] -> path_saved_2[i, k - 64*floor((k)/64)] }; 2: { S0_2[k, i, j] -> path_saved_3[k - 64*floor((k)/64), j - 128] }"
                  child: leaf
          - filter: "{ S0_3[k, i, j] }"
            child:
              mark: "loops k: product, threads, packed; i; j"
              child:
                schedule: "[n] -> [{ S0_3[k, i, j] -> [(k)] }, { S0_3[k, i, j] -> [(i)] }, { S0_3[k, i, j] -> [(j)] }]"
                child:
                  mark: "accesses 1: { S0_3[k, i, j] -> path_saved_4[i - 128, k - 64*floor((k)/64)] }; 2: { S0_3[k, i, j] -> path_saved_5[k - 64*floor((k)/64), j] }"
                  child: leaf
          - filter: "{ S0_4[k, i, j] }"
            child:
              mark: "loops k: product, threads, packed; i; j"
              child:
                schedule: "[n] -> [{ S0_4[k, i, j] -> [(k)] }, { S0_4[k, i, j] -> [(i)] }, { S0_4[k, i, j] -> [(j)] }]"
                child:
                  mark: "accesses 1: { S0_4[k, i, j] -> path_saved_6[i - 64, k - 64*floor((k)/64)] }; 2: { S0_4[k, i, j] -> path_saved_7[k - 64*floor((k)/64), j - 64] }"
                  child: leaf
