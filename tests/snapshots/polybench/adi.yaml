# region at line 28
# S0 is from line 30
# S1 is from line 31
# S2 is from line 32
# S3 is from line 34
# S4 is from line 35
# S5 is from line 38
# S6 is from line 40
# S7 is from line 43
# S8 is from line 44
# S9 is from line 45
# S10 is from line 47
# S11 is from line 48
# S12 is from line 51
# S13 is from line 53
# Copy_0 is from line 53
# Copy_1 is from line 53
domain: "[tsteps, n] -> { S0[t, i] : 0 < t <= tsteps and 0 < i <= n - 2; S1[t, i] : 0 < t <= tsteps and 0 < i <= n - 2; S2[t, i] : 0 < t <= tsteps and 0 < i <= n - 2; S3[t, i, j] : 0 < t <= tsteps and 0 < i <= n - 2 and 0 < j <= n - 2; S4[t, i, j] : 0 < t <= tsteps and 0 < i <= n - 2 and 0 < j <= n - 2; S5[t, i] : 0 < t <= tsteps and 0 < i <= n - 2; S6[t, i, j] : 0 < t <= tsteps and 0 < i <= n - 2 and 2 - n <= j < 0; S7[t, i] : 0 < t <= tsteps and 0 < i <= n - 2; S8[t, i] : 0 < t <= tsteps and 0 < i <= n - 2; S9[t, i] : 0 < t <= tsteps and 0 < i <= n - 2; S10[t, i, j] : 0 < t <= tsteps and 0 < i <= n - 2 and 0 < j <= n - 2; S11[t, i, j] : 0 < t <= tsteps and 0 < i <= n - 2 and 0 < j <= n - 2; S12[t, i] : 0 < t <= tsteps and 0 < i <= n - 2; S13[t, i, j] : 0 < t <= tsteps and 0 < i <= n - 2 and 2 - n <= j < 0; Copy_0[tsteps, i, j] : tsteps > 0 and 0 < i <= n - 2 and 0 <= j <= n - 2; Copy_1[tsteps, i, j] : tsteps > 0 and 0 < i <= n - 2 and 0 <= j <= n - 2 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops t"
    child:
      schedule: "[tsteps, n] -> [{ S0[t, i] -> [(t)]; S1[t, i] -> [(t)]; S2[t, i] -> [(t)]; S3[t, i, j] -> [(t)]; S4[t, i, j] -> [(t)]; S5[t, i] -> [(t)]; S6[t, i, j] -> [(t)]; S7[t, i] -> [(t)]; S8[t, i] -> [(t)]; S9[t, i] -> [(t)]; S10[t, i, j] -> [(t)]; S11[t, i, j] -> [(t)]; S12[t, i] -> [(t)]; S13[t, i, j] -> [(t)]; Copy_0[t, i, j] -> [(t)]; Copy_1[t, i, j] -> [(t)] }]"
      child:
        sequence:
        - filter: "{ S0[t, i]; S5[t, i] }"
          child:
            mark: "loops i: vector, trips 998"
            child:
              schedule: "[tsteps, n] -> [{ S0[t, i] -> [(i)]; S5[t, i] -> [(i)] }]"
              coincident: [ 1 ]
              child:
                sequence:
                - filter: "{ S0[t, i] }"
                - filter: "{ S5[t, i] }"
        - filter: "{ S1[t, i]; S2[t, i]; S3[t, i, j]; S4[t, i, j]; S6[t, i, j] }"
          child:
            mark: "loops i_tile: threads"
            child:
              schedule: "[tsteps, n] -> [{ S1[t, i] -> [(floor((i)/32))]; S2[t, i] -> [(floor((i)/32))]; S3[t, i, j] -> [(floor((i)/32))]; S4[t, i, j] -> [(floor((i)/32))]; S6[t, i, j] -> [(floor((i)/32))] }]"
              coincident: [ 1 ]
              child:
                mark: "local p_1[n - 1][32]: double; q_1[n - 1][32]: double"
                child:
                  sequence:
                  - filter: "{ S1[t, i] }"
                    child:
                      mark: "loops i: vector, trips 32"
                      child:
                        schedule: "[tsteps, n] -> [{ S1[t, i] -> [(i)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "accesses 0: { S1[t, i] -> p_1[0, i - 32*floor((i)/32)] }"
                          child: leaf
                  - filter: "{ S2[t, i] }"
                    child:
                      mark: "loops i: vector, trips 32"
                      child:
                        schedule: "[tsteps, n] -> [{ S2[t, i] -> [(i)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "accesses 1: { S2[t, i] -> q_1[0, i - 32*floor((i)/32)] }"
                          child: leaf
                  - filter: "{ S3[t, i, j]; S4[t, i, j] }"
                    child:
                      mark: "loops j"
                      child:
                        schedule: "[tsteps, n] -> [{ S3[t, i, j] -> [(j)]; S4[t, i, j] -> [(j)] }]"
                        child:
                          mark: "loops i: vector, trips 32"
                          child:
                            schedule: "[tsteps, n] -> [{ S3[t, i, j] -> [(i)]; S4[t, i, j] -> [(i)] }]"
                            coincident: [ 1 ]
                            child:
                              sequence:
                              - filter: "{ S3[t, i, j] }"
                                child:
                                  mark: "accesses 0: { S3[t, i, j] -> p_1[j - 1, i - 32*floor((i)/32)] }; 1: { S3[t, i, j] -> p_1[j, i - 32*floor((i)/32)] }"
                                  child: leaf
                              - filter: "{ S4[t, i, j] }"
                                child:
                                  mark: "accesses 3: { S4[t, i, j] -> q_1[j - 1, i - 32*floor((i)/32)] }; 4: { S4[t, i, j] -> p_1[j - 1, i - 32*floor((i)/32)] }; 5: { S4[t, i, j] -> q_1[j, i - 32*floor((i)/32)] }"
                                  child: leaf
                  - filter: "{ S6[t, i, j] }"
                    child:
                      mark: "loops j"
                      child:
                        schedule: "[tsteps, n] -> [{ S6[t, i, j] -> [(j)] }]"
                        child:
                          mark: "loops i: vector, trips 32"
                          child:
                            schedule: "[tsteps, n] -> [{ S6[t, i, j] -> [(i)] }]"
                            coincident: [ 1 ]
                            child:
                              mark: "accesses 0: { S6[t, i, j] -> p_1[-j, i - 32*floor((i)/32)] }; 2: { S6[t, i, j] -> q_1[-j, i - 32*floor((i)/32)] }"
                              child: leaf
        - filter: "{ S7[t, i]; S12[t, i] }"
          child:
            mark: "loops i: vector, trips 998"
            child:
              schedule: "[tsteps, n] -> [{ S7[t, i] -> [(i)]; S12[t, i] -> [(i)] }]"
              coincident: [ 1 ]
              child:
                sequence:
                - filter: "{ S7[t, i] }"
                - filter: "{ S12[t, i] }"
        - filter: "{ S8[t, i]; S9[t, i]; S10[t, i, j]; S11[t, i, j]; S13[t, i, j]; Copy_0[t, i, j]; Copy_1[t, i, j] }"
          child:
            mark: "loops i_tile: threads"
            child:
              schedule: "[tsteps, n] -> [{ S8[t, i] -> [(floor((i)/32))]; S9[t, i] -> [(floor((i)/32))]; S10[t, i, j] -> [(floor((i)/32))]; S11[t, i, j] -> [(floor((i)/32))]; S13[t, i, j] -> [(floor((i)/32))]; Copy_0[t, i, j] -> [(floor((i)/32))]; Copy_1[t, i, j] -> [(floor((i)/32))] }]"
              coincident: [ 1 ]
              child:
                mark: "local p_2[n - 1][32]: double"
                child:
                  sequence:
                  - filter: "{ S8[t, i] }"
                    child:
                      mark: "loops i: vector, trips 32"
                      child:
                        schedule: "[tsteps, n] -> [{ S8[t, i] -> [(i)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "accesses 0: { S8[t, i] -> p_2[0, i - 32*floor((i)/32)] }"
                          child: leaf
                  - filter: "{ S10[t, i, j] }"
                    child:
                      mark: "loops j"
                      child:
                        schedule: "[tsteps, n] -> [{ S10[t, i, j] -> [(j)] }]"
                        child:
                          mark: "loops i: vector, trips 32"
                          child:
                            schedule: "[tsteps, n] -> [{ S10[t, i, j] -> [(i)] }]"
                            coincident: [ 1 ]
                            child:
                              mark: "accesses 0: { S10[t, i, j] -> p_2[j - 1, i - 32*floor((i)/32)] }; 1: { S10[t, i, j] -> p_2[j, i - 32*floor((i)/32)] }"
                              child: leaf
                  - filter: "{ S9[t, i]; S11[t, i, j]; S13[t, i, j]; Copy_0[t, i, j]; Copy_1[t, i, j] }"
                    child:
                      mark: "local q_2[n - 1][32]: double"
                      child:
                        mark: "loops i: vector, trips 32"
                        child:
                          schedule: "[tsteps, n] -> [{ S9[t, i] -> [(i)]; S11[t, i, j] -> [(i)]; S13[t, i, j] -> [(i)]; Copy_0[t, i, j] -> [(i)]; Copy_1[t, i, j] -> [(i)] }]"
                          coincident: [ 1 ]
                          child:
                            sequence:
                            - filter: "{ S9[t, i] }"
                              child:
                                mark: "accesses 1: { S9[t, i] -> q_2[0, i - 32*floor((i)/32)] }"
                                child: leaf
                            - filter: "{ S11[t, i, j]; Copy_0[t, i, j]; Copy_1[t, i, j] }"
                              child:
                                mark: "loops j"
                                child:
                                  schedule: "[tsteps, n] -> [{ S11[t, i, j] -> [(j)]; Copy_0[t, i, j] -> [(j)]; Copy_1[t, i, j] -> [(j)] }]"
                                  child:
                                    sequence:
                                    - filter: "{ S11[t, i, j] }"
                                      child:
                                        mark: "accesses 3: { S11[t, i, j] -> q_2[j - 1, i - 32*floor((i)/32)] }; 4: { S11[t, i, j] -> p_2[j - 1, i - 32*floor((i)/32)] }; 5: { S11[t, i, j] -> q_2[j, i - 32*floor((i)/32)] }"
                                        child: leaf
                                    - filter: "{ Copy_0[t, i, j] }"
                                      child:
                                        mark: "accesses 0: { Copy_0[t, i, j] -> p_2[j, i - 32*floor((i)/32)] }; 1: { Copy_0[t, i, j] -> p[i, j] }"
                                        child: leaf
                                    - filter: "{ Copy_1[t, i, j] }"
                                      child:
                                        mark: "accesses 0: { Copy_1[t, i, j] -> q_2[j, i - 32*floor((i)/32)] }; 1: { Copy_1[t, i, j] -> q[i, j] }"
                                        child: leaf
                            - filter: "{ S13[t, i, j] }"
                              child:
                                mark: "loops j"
                                child:
                                  schedule: "[tsteps, n] -> [{ S13[t, i, j] -> [(j)] }]"
                                  child:
                                    mark: "accesses 0: { S13[t, i, j] -> p_2[-j, i - 32*floor((i)/32)] }; 2: { S13[t, i, j] -> q_2[-j, i - 32*floor((i)/32)] }"
                                    child: leaf
