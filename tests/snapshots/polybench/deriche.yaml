# region at line 31
# S0 is from line 32
# S1 is from line 33
# S2 is from line 34
# S3 is from line 36
# S4 is from line 37
# S5 is from line 38
# S6 is from line 39
# S7 is from line 43
# S8 is from line 44
# S9 is from line 45
# S10 is from line 46
# S11 is from line 48
# S12 is from line 49
# S13 is from line 50
# S14 is from line 51
# S15 is from line 52
# S16 is from line 57
# S17 is from line 60
# S18 is from line 61
# S19 is from line 62
# S20 is from line 64
# S21 is from line 65
# S22 is from line 66
# S23 is from line 67
# S24 is from line 71
# S25 is from line 72
# S26 is from line 73
# S27 is from line 74
# S28 is from line 76
# S29 is from line 77
# S30 is from line 78
# S31 is from line 79
# S32 is from line 80
# S33 is from line 85
domain: "[w, h] -> { S0[i] : 0 <= i < w; S1[i] : 0 <= i < w; S2[i] : 0 <= i < w; S3[i, j] : 0 <= i < w and 0 <= j < h; S4[i, j] : 0 <= i < w and 0 <= j < h; S5[i, j] : 0 <= i < w and 0 <= j < h; S6[i, j] : 0 <= i < w and 0 <= j < h; S7[i] : 0 <= i < w; S8[i] : 0 <= i < w; S9[i] : 0 <= i < w; S10[i] : 0 <= i < w; S11[i, j] : 0 <= i < w and -h < j <= 0; S12[i, j] : 0 <= i < w and -h < j <= 0; S13[i, j] : 0 <= i < w and -h < j <= 0; S14[i, j] : 0 <= i < w and -h < j <= 0; S15[i, j] : 0 <= i < w and -h < j <= 0; S16[i, j] : 0 <= i < w and 0 <= j < h; S17[j] : 0 <= j < h; S18[j] : 0 <= j < h; S19[j] : 0 <= j < h; S20[j, i] : 0 <= j < h and 0 <= i < w; S21[j, i] : 0 <= j < h and 0 <= i < w; S22[j, i] : 0 <= j < h and 0 <= i < w; S23[j, i] : 0 <= j < h and 0 <= i < w; S24[j] : 0 <= j < h; S25[j] : 0 <= j < h; S26[j] : 0 <= j < h; S27[j] : 0 <= j < h; S28[j, i] : 0 <= j < h and -w < i <= 0; S29[j, i] : 0 <= j < h and -w < i <= 0; S30[j, i] : 0 <= j < h and -w < i <= 0; S31[j, i] : 0 <= j < h and -w < i <= 0; S32[j, i] : 0 <= j < h and -w < i <= 0; S33[i, j] : 0 <= i < w and 0 <= j < h }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[i]; S1[i]; S2[i]; S3[i, j]; S4[i, j]; S5[i, j]; S6[i, j]; S7[i]; S8[i]; S9[i]; S10[i]; S11[i, j]; S12[i, j]; S13[i, j]; S14[i, j]; S15[i, j]; S16[i, j] }"
      child:
        mark: "loops i_tile: threads; i: vector"
        child:
          schedule: "[w, h] -> [{ S0[i] -> [(floor((i)/32))]; S1[i] -> [(floor((i)/32))]; S2[i] -> [(floor((i)/32))]; S3[i, j] -> [(floor((i)/32))]; S4[i, j] -> [(floor((i)/32))]; S5[i, j] -> [(floor((i)/32))]; S6[i, j] -> [(floor((i)/32))]; S7[i] -> [(floor((i)/32))]; S8[i] -> [(floor((i)/32))]; S9[i] -> [(floor((i)/32))]; S10[i] -> [(floor((i)/32))]; S11[i, j] -> [(floor((i)/32))]; S12[i, j] -> [(floor((i)/32))]; S13[i, j] -> [(floor((i)/32))]; S14[i, j] -> [(floor((i)/32))]; S15[i, j] -> [(floor((i)/32))]; S16[i, j] -> [(floor((i)/32))] }, { S0[i] -> [(i)]; S1[i] -> [(i)]; S2[i] -> [(i)]; S3[i, j] -> [(i)]; S4[i, j] -> [(i)]; S5[i, j] -> [(i)]; S6[i, j] -> [(i)]; S7[i] -> [(i)]; S8[i] -> [(i)]; S9[i] -> [(i)]; S10[i] -> [(i)]; S11[i, j] -> [(i)]; S12[i, j] -> [(i)]; S13[i, j] -> [(i)]; S14[i, j] -> [(i)]; S15[i, j] -> [(i)]; S16[i, j] -> [(i)] }]"
          coincident: [ 1, 1 ]
          child:
            mark: "local ym1_1: float; ym2_1: float; xm1_1: float; yp1_1: float; yp2_1: float; xp1_1: float; xp2_1: float"
            child:
              sequence:
              - filter: "{ S0[i] }"
                child:
                  mark: "accesses 0: { S0[i] -> ym1_1[] }"
                  child: leaf
              - filter: "{ S1[i] }"
                child:
                  mark: "accesses 0: { S1[i] -> ym2_1[] }"
                  child: leaf
              - filter: "{ S2[i] }"
                child:
                  mark: "accesses 0: { S2[i] -> xm1_1[] }"
                  child: leaf
              - filter: "{ S7[i] }"
                child:
                  mark: "accesses 0: { S7[i] -> yp1_1[] }"
                  child: leaf
              - filter: "{ S8[i] }"
                child:
                  mark: "accesses 0: { S8[i] -> yp2_1[] }"
                  child: leaf
              - filter: "{ S9[i] }"
                child:
                  mark: "accesses 0: { S9[i] -> xp1_1[] }"
                  child: leaf
              - filter: "{ S10[i] }"
                child:
                  mark: "accesses 0: { S10[i] -> xp2_1[] }"
                  child: leaf
              - filter: "{ S11[i, j]; S12[i, j]; S13[i, j]; S14[i, j]; S15[i, j] }"
                child:
                  mark: "loops j"
                  child:
                    schedule: "[w, h] -> [{ S11[i, j] -> [(j)]; S12[i, j] -> [(j)]; S13[i, j] -> [(j)]; S14[i, j] -> [(j)]; S15[i, j] -> [(j)] }]"
                    child:
                      sequence:
                      - filter: "{ S11[i, j] }"
                        child:
                          mark: "accesses 0: { S11[i, j] -> xp1_1[] }; 1: { S11[i, j] -> xp2_1[] }; 2: { S11[i, j] -> yp1_1[] }; 3: { S11[i, j] -> yp2_1[] }"
                          child: leaf
                      - filter: "{ S12[i, j] }"
                        child:
                          mark: "accesses 0: { S12[i, j] -> xp1_1[] }; 1: { S12[i, j] -> xp2_1[] }"
                          child: leaf
                      - filter: "{ S13[i, j] }"
                        child:
                          mark: "accesses 1: { S13[i, j] -> xp1_1[] }"
                          child: leaf
                      - filter: "{ S14[i, j] }"
                        child:
                          mark: "accesses 0: { S14[i, j] -> yp1_1[] }; 1: { S14[i, j] -> yp2_1[] }"
                          child: leaf
                      - filter: "{ S15[i, j] }"
                        child:
                          mark: "accesses 1: { S15[i, j] -> yp1_1[] }"
                          child: leaf
              - filter: "{ S3[i, j]; S4[i, j]; S5[i, j]; S6[i, j]; S16[i, j] }"
                child:
                  mark: "loops j"
                  child:
                    schedule: "[w, h] -> [{ S3[i, j] -> [(j)]; S4[i, j] -> [(j)]; S5[i, j] -> [(j)]; S6[i, j] -> [(j)]; S16[i, j] -> [(j)] }]"
                    child:
                      sequence:
                      - filter: "{ S3[i, j] }"
                        child:
                          mark: "accesses 1: { S3[i, j] -> xm1_1[] }; 2: { S3[i, j] -> ym1_1[] }; 3: { S3[i, j] -> ym2_1[] }"
                          child: leaf
                      - filter: "{ S4[i, j] }"
                        child:
                          mark: "accesses 1: { S4[i, j] -> xm1_1[] }"
                          child: leaf
                      - filter: "{ S5[i, j] }"
                        child:
                          mark: "accesses 0: { S5[i, j] -> ym1_1[] }; 1: { S5[i, j] -> ym2_1[] }"
                          child: leaf
                      - filter: "{ S6[i, j] }"
                        child:
                          mark: "accesses 1: { S6[i, j] -> ym1_1[] }"
                          child: leaf
                      - filter: "{ S16[i, j] }"
    - filter: "{ S17[j]; S18[j]; S19[j]; S20[j, i]; S21[j, i]; S22[j, i]; S23[j, i]; S24[j]; S25[j]; S26[j]; S27[j]; S28[j, i]; S29[j, i]; S30[j, i]; S31[j, i]; S32[j, i]; S33[i, j] }"
      child:
        mark: "loops j_tile: threads"
        child:
          schedule: "[w, h] -> [{ S17[j] -> [(floor((j)/1088))]; S18[j] -> [(floor((j)/1088))]; S19[j] -> [(floor((j)/1088))]; S20[j, i] -> [(floor((j)/1088))]; S21[j, i] -> [(floor((j)/1088))]; S22[j, i] -> [(floor((j)/1088))]; S23[j, i] -> [(floor((j)/1088))]; S24[j] -> [(floor((j)/1088))]; S25[j] -> [(floor((j)/1088))]; S26[j] -> [(floor((j)/1088))]; S27[j] -> [(floor((j)/1088))]; S28[j, i] -> [(floor((j)/1088))]; S29[j, i] -> [(floor((j)/1088))]; S30[j, i] -> [(floor((j)/1088))]; S31[j, i] -> [(floor((j)/1088))]; S32[j, i] -> [(floor((j)/1088))]; S33[i, j] -> [(floor((j)/1088))] }]"
          coincident: [ 1 ]
          child:
            mark: "local ym1_2[1088]: float; ym2_2[1088]: float; yp1_2[1088]: float; yp2_2[1088]: float; tm1_1[1088]: float; tp1_1[1088]: float; tp2_1[1088]: float"
            child:
              sequence:
              - filter: "{ S17[j] }"
                child:
                  mark: "loops j: vector, trips 1088"
                  child:
                    schedule: "[w, h] -> [{ S17[j] -> [(j)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "accesses 0: { S17[j] -> tm1_1[j - 1088*floor((j)/1088)] }"
                      child: leaf
              - filter: "{ S18[j] }"
                child:
                  mark: "loops j: vector, trips 1088"
                  child:
                    schedule: "[w, h] -> [{ S18[j] -> [(j)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "accesses 0: { S18[j] -> ym1_2[j - 1088*floor((j)/1088)] }"
                      child: leaf
              - filter: "{ S19[j] }"
                child:
                  mark: "loops j: vector, trips 1088"
                  child:
                    schedule: "[w, h] -> [{ S19[j] -> [(j)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "accesses 0: { S19[j] -> ym2_2[j - 1088*floor((j)/1088)] }"
                      child: leaf
              - filter: "{ S24[j] }"
                child:
                  mark: "loops j: vector, trips 1088"
                  child:
                    schedule: "[w, h] -> [{ S24[j] -> [(j)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "accesses 0: { S24[j] -> tp1_1[j - 1088*floor((j)/1088)] }"
                      child: leaf
              - filter: "{ S25[j] }"
                child:
                  mark: "loops j: vector, trips 1088"
                  child:
                    schedule: "[w, h] -> [{ S25[j] -> [(j)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "accesses 0: { S25[j] -> tp2_1[j - 1088*floor((j)/1088)] }"
                      child: leaf
              - filter: "{ S26[j] }"
                child:
                  mark: "loops j: vector, trips 1088"
                  child:
                    schedule: "[w, h] -> [{ S26[j] -> [(j)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "accesses 0: { S26[j] -> yp1_2[j - 1088*floor((j)/1088)] }"
                      child: leaf
              - filter: "{ S27[j] }"
                child:
                  mark: "loops j: vector, trips 1088"
                  child:
                    schedule: "[w, h] -> [{ S27[j] -> [(j)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "accesses 0: { S27[j] -> yp2_2[j - 1088*floor((j)/1088)] }"
                      child: leaf
              - filter: "{ S28[j, i]; S29[j, i]; S30[j, i]; S31[j, i]; S32[j, i] }"
                child:
                  mark: "loops i"
                  child:
                    schedule: "[w, h] -> [{ S28[j, i] -> [(i)]; S29[j, i] -> [(i)]; S30[j, i] -> [(i)]; S31[j, i] -> [(i)]; S32[j, i] -> [(i)] }]"
                    child:
                      mark: "loops j: vector, trips 1088"
                      child:
                        schedule: "[w, h] -> [{ S28[j, i] -> [(j)]; S29[j, i] -> [(j)]; S30[j, i] -> [(j)]; S31[j, i] -> [(j)]; S32[j, i] -> [(j)] }]"
                        coincident: [ 1 ]
                        child:
                          sequence:
                          - filter: "{ S28[j, i] }"
                            child:
                              mark: "accesses 0: { S28[j, i] -> tp1_1[j - 1088*floor((j)/1088)] }; 1: { S28[j, i] -> tp2_1[j - 1088*floor((j)/1088)] }; 2: { S28[j, i] -> yp1_2[j - 1088*floor((j)/1088)] }; 3: { S28[j, i] -> yp2_2[j - 1088*floor((j)/1088)] }"
                              child: leaf
                          - filter: "{ S29[j, i] }"
                            child:
                              mark: "accesses 0: { S29[j, i] -> tp1_1[j - 1088*floor((j)/1088)] }; 1: { S29[j, i] -> tp2_1[j - 1088*floor((j)/1088)] }"
                              child: leaf
                          - filter: "{ S30[j, i] }"
                            child:
                              mark: "accesses 1: { S30[j, i] -> tp1_1[j - 1088*floor((j)/1088)] }"
                              child: leaf
                          - filter: "{ S31[j, i] }"
                            child:
                              mark: "accesses 0: { S31[j, i] -> yp1_2[j - 1088*floor((j)/1088)] }; 1: { S31[j, i] -> yp2_2[j - 1088*floor((j)/1088)] }"
                              child: leaf
                          - filter: "{ S32[j, i] }"
                            child:
                              mark: "accesses 1: { S32[j, i] -> yp1_2[j - 1088*floor((j)/1088)] }"
                              child: leaf
              - filter: "{ S20[j, i]; S21[j, i]; S22[j, i]; S23[j, i]; S33[i, j] }"
                child:
                  mark: "loops i"
                  child:
                    schedule: "[w, h] -> [{ S20[j, i] -> [(i)]; S21[j, i] -> [(i)]; S22[j, i] -> [(i)]; S23[j, i] -> [(i)]; S33[i, j] -> [(i)] }]"
                    child:
                      mark: "loops j: vector, trips 1088"
                      child:
                        schedule: "[w, h] -> [{ S20[j, i] -> [(j)]; S21[j, i] -> [(j)]; S22[j, i] -> [(j)]; S23[j, i] -> [(j)]; S33[i, j] -> [(j)] }]"
                        coincident: [ 1 ]
                        child:
                          sequence:
                          - filter: "{ S20[j, i] }"
                            child:
                              mark: "accesses 1: { S20[j, i] -> tm1_1[j - 1088*floor((j)/1088)] }; 2: { S20[j, i] -> ym1_2[j - 1088*floor((j)/1088)] }; 3: { S20[j, i] -> ym2_2[j - 1088*floor((j)/1088)] }"
                              child: leaf
                          - filter: "{ S21[j, i] }"
                            child:
                              mark: "accesses 1: { S21[j, i] -> tm1_1[j - 1088*floor((j)/1088)] }"
                              child: leaf
                          - filter: "{ S22[j, i] }"
                            child:
                              mark: "accesses 0: { S22[j, i] -> ym1_2[j - 1088*floor((j)/1088)] }; 1: { S22[j, i] -> ym2_2[j - 1088*floor((j)/1088)] }"
                              child: leaf
                          - filter: "{ S23[j, i] }"
                            child:
                              mark: "accesses 1: { S23[j, i] -> ym1_2[j - 1088*floor((j)/1088)] }"
                              child: leaf
                          - filter: "{ S33[i, j] }"
