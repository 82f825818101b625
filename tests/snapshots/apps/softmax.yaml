# region at line 13
# S0 is from line 16
# S1 is from line 18
# S2 is from line 19
# S3 is from line 21
# S4 is from line 22
# S5 is from line 25
domain: "[rows, cols] -> { S0[r] : 0 <= r < rows; S1[r, c] : 0 <= r < rows and 0 <= c < cols; S2[r] : 0 <= r < rows; S3[r, c] : 0 <= r < rows and 0 <= c < cols; S4[r, c] : 0 <= r < rows and 0 <= c < cols; S5[r, c] : 0 <= r < rows and 0 <= c < cols }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops r: threads"
    child:
      schedule: "[rows, cols] -> [{ S0[r] -> [(r)]; S1[r, c] -> [(r)]; S2[r] -> [(r)]; S3[r, c] -> [(r)]; S4[r, c] -> [(r)]; S5[r, c] -> [(r)] }]"
      coincident: [ 1 ]
      child:
        mark: "local largest_1: float; sum_1: float"
        child:
          sequence:
          - filter: "{ S0[r] }"
            child:
              mark: "accesses 0: { S0[r] -> largest_1[] }"
              child: leaf
          - filter: "{ S1[r, c] }"
            child:
              mark: "loops c: vector, trips 2000 (joins S1 at the end)"
              child:
                schedule: "[rows, cols] -> [{ S1[r, c] -> [(c)] }]"
                child:
                  mark: "accesses 0: { S1[r, c] -> largest_1[] }; 2: { S1[r, c] -> largest_1[] }"
                  child: leaf
          - filter: "{ S2[r] }"
            child:
              mark: "accesses 0: { S2[r] -> sum_1[] }"
              child: leaf
          - filter: "{ S3[r, c]; S4[r, c] }"
            child:
              mark: "loops c: vector, trips 2000 (joins S4 at the end)"
              child:
                schedule: "[rows, cols] -> [{ S3[r, c] -> [(c)]; S4[r, c] -> [(c)] }]"
                child:
                  sequence:
                  - filter: "{ S3[r, c] }"
                    child:
                      mark: "accesses 1: { S3[r, c] -> largest_1[] }"
                      child: leaf
                  - filter: "{ S4[r, c] }"
                    child:
                      mark: "accesses 0: { S4[r, c] -> sum_1[] }; 2: { S4[r, c] -> sum_1[] }"
                      child: leaf
          - filter: "{ S5[r, c] }"
            child:
              mark: "loops c: vector, trips 2000"
              child:
                schedule: "[rows, cols] -> [{ S5[r, c] -> [(c)] }]"
                coincident: [ 1 ]
                child:
                  mark: "accesses 1: { S5[r, c] -> sum_1[] }"
                  child: leaf
