# region at line 13
# S0 is from line 16
# S1 is from line 18
# S2 is from line 21
# S3 is from line 23
# S4_4 is from line 26
# S4_5 is from line 26
# S4_6 is from line 26
# S4_7 is from line 26
domain: "[n] -> { S0[i, j] : -n < i <= 0 and -i < j < n and j > 0; S1[i, j] : 2 - n <= i <= 0 and -i < j < n; S2[i, j] : 2 - n <= i <= 0 and 2 - i <= j < n and j > 0; S3[i, 1 - i] : 2 - n <= i <= 0; S4_4[i, j, k] : -n < i <= 0 and -i < j < n and -i < k < j and 64*floor(i/64) <= -k and 64*floor(j/64) <= k; S4_5[i, j, k] : -n < i <= 0 and -i < j < n and -i < k < j and 64*floor(i/64) <= -k and 64*floor(j/64) > k; S4_6[i, j, k] : -n < i <= 0 and -i < j < n and -i < k < j and 64*floor(i/64) > -k and 64*floor(j/64) <= k; S4_7[i, j, k] : -n < i <= 0 and -i < j < n and -i < k < j and 64*floor(i/64) > -k and 64*floor(j/64) > k }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S3[i, j] }"
      child:
        mark: "loops i: vector, trips 2499"
        child:
          schedule: "[n] -> [{ S3[i, j] -> [(i)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops j"
            child:
              schedule: "[n] -> [{ S3[i, j] -> [(j)] }]"
              coincident: [ 1 ]
    - filter: "{ S0[i, j]; S1[i, j]; S2[i, j]; S4_4[i, j, k]; S4_5[i, j, k]; S4_6[i, j, k]; S4_7[i, j, k] }"
      child:
        mark: "loops wave; i_tile: threads"
        child:
          schedule: "[n] -> [{ S0[i, j] -> [(floor((i)/64) + floor((j)/64))]; S1[i, j] -> [(floor((i)/64) + floor((j)/64))]; S2[i, j] -> [(floor((i)/64) + floor((j)/64))]; S4_4[i, j, k] -> [(floor((i)/64) + floor((j)/64))]; S4_5[i, j, k] -> [(floor((i)/64) + floor((j)/64))]; S4_6[i, j, k] -> [(floor((i)/64) + floor((j)/64))]; S4_7[i, j, k] -> [(floor((i)/64) + floor((j)/64))] }, { S0[i, j] -> [(floor((i)/64))]; S1[i, j] -> [(floor((i)/64))]; S2[i, j] -> [(floor((i)/64))]; S4_4[i, j, k] -> [(floor((i)/64))]; S4_5[i, j, k] -> [(floor((i)/64))]; S4_6[i, j, k] -> [(floor((i)/64))]; S4_7[i, j, k] -> [(floor((i)/64))] }]"
          coincident: [ 0, 1 ]
          child:
            sequence:
            - filter: "{ S4_7[i, j, k] }"
              child:
                mark: "loops i: product, packed; j; k"
                child:
                  schedule: "[n] -> [{ S4_7[i, j, k] -> [(i)] }, { S4_7[i, j, k] -> [(j)] }, { S4_7[i, j, k] -> [(k)] }]"
            - filter: "{ S0[i, j]; S1[i, j]; S2[i, j]; S4_4[i, j, k]; S4_5[i, j, k]; S4_6[i, j, k] }"
              child:
                mark: "loops i"
                child:
                  schedule: "[n] -> [{ S0[i, j] -> [(i)]; S1[i, j] -> [(i)]; S2[i, j] -> [(i)]; S4_4[i, j, k] -> [(i)]; S4_5[i, j, k] -> [(i)]; S4_6[i, j, k] -> [(i)] }]"
                  child:
                    sequence:
                    - filter: "{ S1[i, j] }"
                      child:
                        mark: "loops j: vector, trips 64"
                        child:
                          schedule: "[n] -> [{ S1[i, j] -> [(j)] }]"
                          coincident: [ 1 ]
                    - filter: "{ S2[i, j] }"
                      child:
                        mark: "loops j: vector, trips 64"
                        child:
                          schedule: "[n] -> [{ S2[i, j] -> [(j)] }]"
                          coincident: [ 1 ]
                    - filter: "{ S4_5[i, j, k] }"
                      child:
                        mark: "loops k: jam 4"
                        child:
                          schedule: "[n] -> [{ S4_5[i, j, k] -> [(k)] }]"
                          child:
                            mark: "loops j: vector, trips 64"
                            child:
                              schedule: "[n] -> [{ S4_5[i, j, k] -> [(j)] }]"
                              coincident: [ 1 ]
                    - filter: "{ S0[i, j]; S4_4[i, j, k]; S4_6[i, j, k] }"
                      child:
                        mark: "loops k"
                        child:
                          schedule: "[n] -> [{ S0[i, j] -> [(j)]; S4_4[i, j, k] -> [(k + 1)]; S4_6[i, j, k] -> [(k + 1)] }]"
                          child:
                            sequence:
                            - filter: "{ S0[i, j] }"
                            - filter: "{ S4_4[i, j, k] }"
                              child:
                                mark: "loops j: vector, trips 64"
                                child:
                                  schedule: "[n] -> [{ S4_4[i, j, k] -> [(j)] }]"
                                  coincident: [ 1 ]
                            - filter: "{ S4_6[i, j, k] }"
                              child:
                                mark: "loops j: vector, trips 64"
                                child:
                                  schedule: "[n] -> [{ S4_6[i, j, k] -> [(j)] }]"
                                  coincident: [ 1 ]
