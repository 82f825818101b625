# region at line 12
# S0 is from line 13
# S1 is from line 15
# S2 is from line 16
# S3 is from line 17
# S4 is from line 20
# S5 is from line 22
# S6 is from line 24
domain: "[rows, dim] -> { S0[r] : 0 <= r < rows; S1[r, i] : 0 <= r < rows and 0 <= i < dim; S2[r] : 0 <= r < rows; S3[r] : 0 <= r < rows; S4[r, i] : 0 <= r < rows and 0 <= i < dim; S5[r] : 0 <= r < rows; S6[r, i] : 0 <= r < rows and 0 <= i < dim }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops r: threads"
    child:
      schedule: "[rows, dim] -> [{ S0[r] -> [(r)]; S1[r, i] -> [(r)]; S2[r] -> [(r)]; S3[r] -> [(r)]; S4[r, i] -> [(r)]; S5[r] -> [(r)]; S6[r, i] -> [(r)] }]"
      coincident: [ 1 ]
      child:
        mark: "local mean_1: float; variance_1: float; scale_1: float"
        child:
          sequence:
          - filter: "{ S0[r] }"
            child:
              mark: "accesses 0: { S0[r] -> mean_1[] }"
              child: leaf
          - filter: "{ S1[r, i] }"
            child:
              mark: "loops i: vector, trips 768 (joins S1 at the end)"
              child:
                schedule: "[rows, dim] -> [{ S1[r, i] -> [(i)] }]"
                child:
                  mark: "accesses 0: { S1[r, i] -> mean_1[] }; 2: { S1[r, i] -> mean_1[] }"
                  child: leaf
          - filter: "{ S2[r] }"
            child:
              mark: "accesses 0: { S2[r] -> mean_1[] }; 1: { S2[r] -> mean_1[] }"
              child: leaf
          - filter: "{ S3[r] }"
            child:
              mark: "accesses 0: { S3[r] -> variance_1[] }"
              child: leaf
          - filter: "{ S4[r, i] }"
            child:
              mark: "loops i: vector, trips 768 (joins S4 at the end)"
              child:
                schedule: "[rows, dim] -> [{ S4[r, i] -> [(i)] }]"
                child:
                  mark: "accesses 0: { S4[r, i] -> variance_1[] }; 2: { S4[r, i] -> mean_1[] }; 4: { S4[r, i] -> mean_1[] }; 5: { S4[r, i] -> variance_1[] }"
                  child: leaf
          - filter: "{ S5[r] }"
            child:
              mark: "accesses 0: { S5[r] -> variance_1[] }; 1: { S5[r] -> scale_1[] }"
              child: leaf
          - filter: "{ S6[r, i] }"
            child:
              mark: "loops i: vector, trips 768"
              child:
                schedule: "[rows, dim] -> [{ S6[r, i] -> [(i)] }]"
                coincident: [ 1 ]
                child:
                  mark: "accesses 1: { S6[r, i] -> mean_1[] }; 2: { S6[r, i] -> scale_1[] }"
                  child: leaf
