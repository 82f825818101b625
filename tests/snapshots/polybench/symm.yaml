# region at line 12
# S0 is from line 14
# S1 is from line 16
# S2 is from line 17
# S3 is from line 19
domain: "[m, n] -> { S0[i, j] : 0 <= i < m and 0 <= j < n; S1[i, j, k] : 0 <= i < m and 0 <= j < n and 0 <= k < i; S2[i, j, k] : 0 <= i < m and 0 <= j < n and 0 <= k < i; S3[i, j] : 0 <= i < m and 0 <= j < n }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "local temp2_1[m][n]: double"
    child:
      sequence:
      - filter: "{ S0[i, j] }"
        child:
          mark: "loops i: threads"
          child:
            schedule: "[m, n] -> [{ S0[i, j] -> [(i)] }]"
            coincident: [ 1 ]
            child:
              mark: "loops j: vector, trips 1200"
              child:
                schedule: "[m, n] -> [{ S0[i, j] -> [(j)] }]"
                coincident: [ 1 ]
                child:
                  mark: "accesses 0: { S0[i, j] -> temp2_1[i, j] }"
                  child: leaf
      - filter: "{ S2[i, j, k] }"
        child:
          mark: "loops i: product, threads, packed; j; k"
          child:
            schedule: "[m, n] -> [{ S2[i, j, k] -> [(i)] }, { S2[i, j, k] -> [(j)] }, { S2[i, j, k] -> [(k)] }]"
            child:
              mark: "accesses 0: { S2[i, j, k] -> temp2_1[i, j] }; 3: { S2[i, j, k] -> temp2_1[i, j] }"
              child: leaf
      - filter: "{ S3[i, j] }"
        child:
          mark: "loops i: threads"
          child:
            schedule: "[m, n] -> [{ S3[i, j] -> [(i)] }]"
            coincident: [ 1 ]
            child:
              mark: "loops j: vector, trips 1200"
              child:
                schedule: "[m, n] -> [{ S3[i, j] -> [(j)] }]"
                coincident: [ 1 ]
                child:
                  mark: "accesses 3: { S3[i, j] -> temp2_1[i, j] }"
                  child: leaf
      - filter: "{ S1[i, j, k] }"
        child:
          mark: "loops i: product, threads, packed; j; k"
          child:
            schedule: "[m, n] -> [{ S1[i, j, k] -> [(i)] }, { S1[i, j, k] -> [(j)] }, { S1[i, j, k] -> [(k)] }]"
