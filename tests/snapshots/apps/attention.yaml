# region at line 16
# S0 is from line 18
# S1 is from line 20
# S2 is from line 22
# S3 is from line 23
# S4 is from line 24
# S5 is from line 27
# S6 is from line 29
# S7 is from line 30
# S8 is from line 33
# S9 is from line 35
# S10 is from line 36
domain: "[heads, len, dim] -> { S0[h, i] : 0 <= h < heads and 0 <= i < len; S1[h, i, j] : 0 <= h < heads and 0 <= i < len and 0 <= j < len; S2[h, i, j, d] : 0 <= h < heads and 0 <= i < len and 0 <= j < len and 0 <= d < dim; S3[h, i, j] : 0 <= h < heads and 0 <= i < len and 0 <= j < len; S4[h, i, j] : 0 <= h < heads and 0 <= i < len and 0 <= j < len; S5[h, i] : 0 <= h < heads and 0 <= i < len; S6[h, i, j] : 0 <= h < heads and 0 <= i < len and 0 <= j < len; S7[h, i, j] : 0 <= h < heads and 0 <= i < len and 0 <= j < len; S8[h, i, d] : 0 <= h < heads and 0 <= i < len and 0 <= d < dim; S9[h, i, d, j] : 0 <= h < heads and 0 <= i < len and 0 <= d < dim and 0 <= j < len; S10[h, i, d] : 0 <= h < heads and 0 <= i < len and 0 <= d < dim }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S8[h, i, d] }"
      child:
        mark: "loops h: threads"
        child:
          schedule: "[heads, len, dim] -> [{ S8[h, i, d] -> [(h)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops i"
            child:
              schedule: "[heads, len, dim] -> [{ S8[h, i, d] -> [(i)] }]"
              coincident: [ 1 ]
              child:
                mark: "loops d: vector, trips 64"
                child:
                  schedule: "[heads, len, dim] -> [{ S8[h, i, d] -> [(d)] }]"
                  coincident: [ 1 ]
                  child:
                    mark: "accesses 0: { S8[h, i, d] -> out[h, i, d] }"
                    child: leaf
    - filter: "{ S0[h, i]; S1[h, i, j]; S2[h, i, j, d]; S3[h, i, j]; S4[h, i, j]; S5[h, i]; S6[h, i, j]; S7[h, i, j]; S9[h, i, d, j]; S10[h, i, d] }"
      child:
        mark: "loops h: threads"
        child:
          schedule: "[heads, len, dim] -> [{ S0[h, i] -> [(h)]; S1[h, i, j] -> [(h)]; S2[h, i, j, d] -> [(h)]; S3[h, i, j] -> [(h)]; S4[h, i, j] -> [(h)]; S5[h, i] -> [(h)]; S6[h, i, j] -> [(h)]; S7[h, i, j] -> [(h)]; S9[h, i, d, j] -> [(h)]; S10[h, i, d] -> [(h)] }]"
          coincident: [ 1 ]
          child:
            mark: "local score_1[len][len]: float; sum_1[len]: float"
            child:
              sequence:
              - filter: "{ S1[h, i, j] }"
                child:
                  mark: "loops i"
                  child:
                    schedule: "[heads, len, dim] -> [{ S1[h, i, j] -> [(i)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "loops j: vector, trips 512"
                      child:
                        schedule: "[heads, len, dim] -> [{ S1[h, i, j] -> [(j)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "accesses 0: { S1[h, i, j] -> score_1[i, j] }"
                          child: leaf
              - filter: "{ S2[h, i, j, d] }"
                child:
                  mark: "loops i: product, packed; j; d"
                  child:
                    schedule: "[heads, len, dim] -> [{ S2[h, i, j, d] -> [(i)] }, { S2[h, i, j, d] -> [(j)] }, { S2[h, i, j, d] -> [(d)] }]"
                    child:
                      mark: "accesses 0: { S2[h, i, j, d] -> score_1[i, j] }; 3: { S2[h, i, j, d] -> score_1[i, j] }"
                      child: leaf
              - filter: "{ S0[h, i]; S3[h, i, j]; S4[h, i, j]; S5[h, i]; S6[h, i, j]; S7[h, i, j] }"
                child:
                  mark: "loops i"
                  child:
                    schedule: "[heads, len, dim] -> [{ S0[h, i] -> [(i)]; S3[h, i, j] -> [(i)]; S4[h, i, j] -> [(i)]; S5[h, i] -> [(i)]; S6[h, i, j] -> [(i)]; S7[h, i, j] -> [(i)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "local largest_1: float"
                      child:
                        sequence:
                        - filter: "{ S0[h, i] }"
                          child:
                            mark: "accesses 0: { S0[h, i] -> largest_1[] }"
                            child: leaf
                        - filter: "{ S3[h, i, j]; S4[h, i, j] }"
                          child:
                            mark: "loops j: vector, trips 512 (joins S4 at the end)"
                            child:
                              schedule: "[heads, len, dim] -> [{ S3[h, i, j] -> [(j)]; S4[h, i, j] -> [(j)] }]"
                              child:
                                sequence:
                                - filter: "{ S3[h, i, j] }"
                                  child:
                                    mark: "accesses 0: { S3[h, i, j] -> score_1[i, j] }; 1: { S3[h, i, j] -> score_1[i, j] }"
                                    child: leaf
                                - filter: "{ S4[h, i, j] }"
                                  child:
                                    mark: "accesses 0: { S4[h, i, j] -> score_1[i, j] }; 1: { S4[h, i, j] -> largest_1[] }; 2: { S4[h, i, j] -> largest_1[] }"
                                    child: leaf
                        - filter: "{ S5[h, i] }"
                          child:
                            mark: "accesses 0: { S5[h, i] -> sum_1[i] }"
                            child: leaf
                        - filter: "{ S6[h, i, j]; S7[h, i, j] }"
                          child:
                            mark: "loops j: vector, trips 512 (joins S7 at the end)"
                            child:
                              schedule: "[heads, len, dim] -> [{ S6[h, i, j] -> [(j)]; S7[h, i, j] -> [(j)] }]"
                              child:
                                sequence:
                                - filter: "{ S6[h, i, j] }"
                                  child:
                                    mark: "accesses 0: { S6[h, i, j] -> score_1[i, j] }; 1: { S6[h, i, j] -> largest_1[] }; 2: { S6[h, i, j] -> score_1[i, j] }"
                                    child: leaf
                                - filter: "{ S7[h, i, j] }"
                                  child:
                                    mark: "accesses 0: { S7[h, i, j] -> sum_1[i] }; 1: { S7[h, i, j] -> score_1[i, j] }; 2: { S7[h, i, j] -> sum_1[i] }"
                                    child: leaf
              - filter: "{ S9[h, i, d, j] }"
                child:
                  mark: "loops i: product, packed; d; j"
                  child:
                    schedule: "[heads, len, dim] -> [{ S9[h, i, d, j] -> [(i)] }, { S9[h, i, d, j] -> [(d)] }, { S9[h, i, d, j] -> [(j)] }]"
                    child:
                      mark: "accesses 0: { S9[h, i, d, j] -> out[h, i, d] }; 1: { S9[h, i, d, j] -> score_1[i, j] }; 3: { S9[h, i, d, j] -> out[h, i, d] }"
                      child: leaf
              - filter: "{ S10[h, i, d] }"
                child:
                  mark: "loops i"
                  child:
                    schedule: "[heads, len, dim] -> [{ S10[h, i, d] -> [(i)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "loops d: vector, trips 64"
                      child:
                        schedule: "[heads, len, dim] -> [{ S10[h, i, d] -> [(d)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "accesses 0: { S10[h, i, d] -> out[h, i, d] }; 1: { S10[h, i, d] -> sum_1[i] }"
                          child: leaf
