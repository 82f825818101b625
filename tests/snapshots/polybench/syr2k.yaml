# region at line 11
# S0 is from line 13
# S1 is from line 16
domain: "[n, m] -> { S0[i, j] : 0 <= i < n and 0 <= j <= i; S1[i, k, j] : 0 <= i < n and 0 <= k < m and 0 <= j <= i }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[i, j] }"
      child:
        mark: "loops i: threads"
        child:
          schedule: "[n, m] -> [{ S0[i, j] -> [(i)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops j: vector, trips 600"
            child:
              schedule: "[n, m] -> [{ S0[i, j] -> [(j)] }]"
              coincident: [ 1 ]
    - filter: "{ S1[i, k, j] }"
      child:
        mark: "loops i: product, threads, packed; k; j"
        child:
          schedule: "[n, m] -> [{ S1[i, k, j] -> [(i)] }, { S1[i, k, j] -> [(k)] }, { S1[i, k, j] -> [(j)] }]"
