# region at line 12
# S0 is from line 13
# S1 is from line 13
# S2 is from line 13
# S3 is from line 15
# S4 is from line 16
# S5 is from line 17
# S6 is from line 19
# S7 is from line 20
# S8 is from line 21
# S9 is from line 22
# S10 is from line 24
# S11 is from line 25
# S12 is from line 26
# S13 is from line 30
domain: "[n] -> { S0[i] : 0 <= i < n; S1[i] : 0 <= i < n; S2[i] : 0 <= i < n; S3[i, j] : 0 <= i < n and 0 <= j < n; S4[i, j] : 0 <= i < n and 0 <= j < n; S5[i, j] : 0 <= i < n and 0 <= j < n; S6[i, j] : 0 <= i < n and 0 <= j < n; S7[i, j] : 0 <= i < n and 0 <= j < n; S8[i, j] : 0 <= i < n and 0 <= j < n; S9[i, j] : 0 <= i < n and 0 <= j < n; S10[i] : 0 <= i < n; S11[i] : 0 <= i < n; S12[i] : 0 <= i < n; S13[i, d] : 0 <= i < n and 0 <= d <= 2 }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[i]; S1[i]; S2[i]; S3[i, j]; S4[i, j]; S5[i, j]; S6[i, j]; S7[i, j]; S8[i, j]; S9[i, j]; S10[i]; S11[i]; S12[i] }"
      child:
        mark: "loops i_tile: threads; i: vector"
        child:
          schedule: "[n] -> [{ S0[i] -> [(floor((i)/576))]; S1[i] -> [(floor((i)/576))]; S2[i] -> [(floor((i)/576))]; S3[i, j] -> [(floor((i)/576))]; S4[i, j] -> [(floor((i)/576))]; S5[i, j] -> [(floor((i)/576))]; S6[i, j] -> [(floor((i)/576))]; S7[i, j] -> [(floor((i)/576))]; S8[i, j] -> [(floor((i)/576))]; S9[i, j] -> [(floor((i)/576))]; S10[i] -> [(floor((i)/576))]; S11[i] -> [(floor((i)/576))]; S12[i] -> [(floor((i)/576))] }, { S0[i] -> [(i)]; S1[i] -> [(i)]; S2[i] -> [(i)]; S3[i, j] -> [(i)]; S4[i, j] -> [(i)]; S5[i, j] -> [(i)]; S6[i, j] -> [(i)]; S7[i, j] -> [(i)]; S8[i, j] -> [(i)]; S9[i, j] -> [(i)]; S10[i] -> [(i)]; S11[i] -> [(i)]; S12[i] -> [(i)] }]"
          coincident: [ 1, 1 ]
          child:
            mark: "local ax_1: float; ay_1: float; az_1: float"
            child:
              sequence:
              - filter: "{ S0[i] }"
                child:
                  mark: "accesses 0: { S0[i] -> ax_1[] }"
                  child: leaf
              - filter: "{ S1[i] }"
                child:
                  mark: "accesses 0: { S1[i] -> ay_1[] }"
                  child: leaf
              - filter: "{ S2[i] }"
                child:
                  mark: "accesses 0: { S2[i] -> az_1[] }"
                  child: leaf
              - filter: "{ S3[i, j]; S4[i, j]; S5[i, j]; S6[i, j]; S7[i, j]; S8[i, j]; S9[i, j] }"
                child:
                  mark: "loops j"
                  child:
                    schedule: "[n] -> [{ S3[i, j] -> [(j)]; S4[i, j] -> [(j)]; S5[i, j] -> [(j)]; S6[i, j] -> [(j)]; S7[i, j] -> [(j)]; S8[i, j] -> [(j)]; S9[i, j] -> [(j)] }]"
                    child:
                      mark: "local dx_1: float; dy_1: float; dz_1: float; pull_1: float"
                      child:
                        sequence:
                        - filter: "{ S3[i, j] }"
                          child:
                            mark: "accesses 2: { S3[i, j] -> dx_1[] }"
                            child: leaf
                        - filter: "{ S4[i, j] }"
                          child:
                            mark: "accesses 2: { S4[i, j] -> dy_1[] }"
                            child: leaf
                        - filter: "{ S5[i, j] }"
                          child:
                            mark: "accesses 2: { S5[i, j] -> dz_1[] }"
                            child: leaf
                        - filter: "{ S6[i, j] }"
                          child:
                            mark: "accesses 1: { S6[i, j] -> dx_1[] }; 2: { S6[i, j] -> dx_1[] }; 3: { S6[i, j] -> dy_1[] }; 4: { S6[i, j] -> dy_1[] }; 5: { S6[i, j] -> dz_1[] }; 6: { S6[i, j] -> dz_1[] }; 7: { S6[i, j] -> dx_1[] }; 8: { S6[i, j] -> dx_1[] }; 9: { S6[i, j] -> dy_1[] }; 10: { S6[i, j] -> dy_1[] }; 11: { S6[i, j] -> dz_1[] }; 12: { S6[i, j] -> dz_1[] }; 13: { S6[i, j] -> pull_1[] }"
                            child: leaf
                        - filter: "{ S7[i, j] }"
                          child:
                            mark: "accesses 0: { S7[i, j] -> ax_1[] }; 1: { S7[i, j] -> pull_1[] }; 2: { S7[i, j] -> dx_1[] }; 3: { S7[i, j] -> ax_1[] }"
                            child: leaf
                        - filter: "{ S8[i, j] }"
                          child:
                            mark: "accesses 0: { S8[i, j] -> ay_1[] }; 1: { S8[i, j] -> pull_1[] }; 2: { S8[i, j] -> dy_1[] }; 3: { S8[i, j] -> ay_1[] }"
                            child: leaf
                        - filter: "{ S9[i, j] }"
                          child:
                            mark: "accesses 0: { S9[i, j] -> az_1[] }; 1: { S9[i, j] -> pull_1[] }; 2: { S9[i, j] -> dz_1[] }; 3: { S9[i, j] -> az_1[] }"
                            child: leaf
              - filter: "{ S10[i] }"
                child:
                  mark: "accesses 1: { S10[i] -> ax_1[] }"
                  child: leaf
              - filter: "{ S11[i] }"
                child:
                  mark: "accesses 1: { S11[i] -> ay_1[] }"
                  child: leaf
              - filter: "{ S12[i] }"
                child:
                  mark: "accesses 1: { S12[i] -> az_1[] }"
                  child: leaf
    - filter: "{ S13[i, d] }"
      child:
        mark: "loops i_tile: threads; i: vector"
        child:
          schedule: "[n] -> [{ S13[i, d] -> [(floor((i)/576))] }, { S13[i, d] -> [(i)] }]"
          coincident: [ 1, 1 ]
          child:
            mark: "loops d: unroll 3"
            child:
              schedule: "[n] -> [{ S13[i, d] -> [(d)] }]"
              coincident: [ 1 ]
