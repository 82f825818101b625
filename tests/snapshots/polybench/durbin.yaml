# region at line 15
# S0 is from line 12
# S1 is from line 13
# S2 is from line 14
# S3 is from line 16
# S4 is from line 17
# S5 is from line 19
# S6 is from line 20
# S7 is from line 22
# S8 is from line 24
# S9 is from line 25
domain: "[n] -> { S0[]; S1[]; S2[]; S3[k] : 0 < k < n; S4[k] : 0 < k < n; S5[k, i] : 0 < k < n and 0 <= i < k; S6[k] : 0 < k < n; S7[k, i] : 0 < k < n and 0 <= i < k; S8[k, i] : 0 < k < n and 0 <= i < k; S9[k] : 0 < k < n }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[] }"
    - filter: "{ S1[] }"
    - filter: "{ S2[] }"
    - filter: "{ S3[k]; S4[k]; S5[k, i]; S6[k]; S7[k, i]; S8[k, i]; S9[k] }"
      child:
        mark: "loops k"
        child:
          schedule: "[n] -> [{ S3[k] -> [(k)]; S4[k] -> [(k)]; S5[k, i] -> [(k)]; S6[k] -> [(k)]; S7[k, i] -> [(k)]; S8[k, i] -> [(k)]; S9[k] -> [(k)] }]"
          child:
            mark: "local z_1[n - 1]: double; sum_1: double"
            child:
              sequence:
              - filter: "{ S3[k] }"
              - filter: "{ S4[k] }"
                child:
                  mark: "accesses 0: { S4[k] -> sum_1[] }"
                  child: leaf
              - filter: "{ S5[k, i] }"
                child:
                  mark: "loops i: vector, trips 1000 (joins S5 at the end)"
                  child:
                    schedule: "[n] -> [{ S5[k, i] -> [(i)] }]"
                    child:
                      mark: "accesses 0: { S5[k, i] -> sum_1[] }; 3: { S5[k, i] -> sum_1[] }"
                      child: leaf
              - filter: "{ S6[k] }"
                child:
                  mark: "accesses 1: { S6[k] -> sum_1[] }"
                  child: leaf
              - filter: "{ S7[k, i] }"
                child:
                  mark: "loops i: vector, trips 1000"
                  child:
                    schedule: "[n] -> [{ S7[k, i] -> [(i)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "accesses 3: { S7[k, i] -> z_1[i] }"
                      child: leaf
              - filter: "{ S8[k, i] }"
                child:
                  mark: "loops i: vector, trips 1000"
                  child:
                    schedule: "[n] -> [{ S8[k, i] -> [(i)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "accesses 0: { S8[k, i] -> z_1[i] }"
                      child: leaf
              - filter: "{ S9[k] }"
