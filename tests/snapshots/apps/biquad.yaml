# region at line 11
# S0 is from line 12
# S1 is from line 12
# S2 is from line 14
# S3 is from line 15
# S4 is from line 16
# S5 is from line 17
# S6 is from line 18
domain: "[channels, samples] -> { S0[c] : 0 <= c < channels; S1[c] : 0 <= c < channels; S2[c, i] : 0 <= c < channels and 0 <= i < samples; S3[c, i] : 0 <= c < channels and 0 <= i < samples; S4[c, i] : 0 <= c < channels and 0 <= i < samples; S5[c, i] : 0 <= c < channels and 0 <= i < samples; S6[c, i] : 0 <= c < channels and 0 <= i < samples }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops c_tile: threads; c: vector"
    child:
      schedule: "[channels, samples] -> [{ S0[c] -> [(floor((c)/32))]; S1[c] -> [(floor((c)/32))]; S2[c, i] -> [(floor((c)/32))]; S3[c, i] -> [(floor((c)/32))]; S4[c, i] -> [(floor((c)/32))]; S5[c, i] -> [(floor((c)/32))]; S6[c, i] -> [(floor((c)/32))] }, { S0[c] -> [(c)]; S1[c] -> [(c)]; S2[c, i] -> [(c)]; S3[c, i] -> [(c)]; S4[c, i] -> [(c)]; S5[c, i] -> [(c)]; S6[c, i] -> [(c)] }]"
      coincident: [ 1, 1 ]
      child:
        mark: "local z1_1: float; z2_1: float"
        child:
          sequence:
          - filter: "{ S0[c] }"
            child:
              mark: "accesses 0: { S0[c] -> z1_1[] }"
              child: leaf
          - filter: "{ S1[c] }"
            child:
              mark: "accesses 0: { S1[c] -> z2_1[] }"
              child: leaf
          - filter: "{ S2[c, i]; S3[c, i]; S4[c, i]; S5[c, i]; S6[c, i] }"
            child:
              mark: "loops i"
              child:
                schedule: "[channels, samples] -> [{ S2[c, i] -> [(i)]; S3[c, i] -> [(i)]; S4[c, i] -> [(i)]; S5[c, i] -> [(i)]; S6[c, i] -> [(i)] }]"
                child:
                  mark: "local in_1: float; out_1: float"
                  child:
                    sequence:
                    - filter: "{ S2[c, i] }"
                      child:
                        mark: "accesses 1: { S2[c, i] -> in_1[] }"
                        child: leaf
                    - filter: "{ S3[c, i] }"
                      child:
                        mark: "accesses 0: { S3[c, i] -> in_1[] }; 1: { S3[c, i] -> z1_1[] }; 2: { S3[c, i] -> out_1[] }"
                        child: leaf
                    - filter: "{ S4[c, i] }"
                      child:
                        mark: "accesses 0: { S4[c, i] -> in_1[] }; 1: { S4[c, i] -> out_1[] }; 2: { S4[c, i] -> z2_1[] }; 3: { S4[c, i] -> z1_1[] }"
                        child: leaf
                    - filter: "{ S5[c, i] }"
                      child:
                        mark: "accesses 0: { S5[c, i] -> in_1[] }; 1: { S5[c, i] -> out_1[] }; 2: { S5[c, i] -> z2_1[] }"
                        child: leaf
                    - filter: "{ S6[c, i] }"
                      child:
                        mark: "accesses 0: { S6[c, i] -> out_1[] }"
                        child: leaf
