# region at line 12
# S0 is from line 14
# S1 is from line 16
domain: "[m, n, k] -> { S0[i, j] : 0 <= i < m and 0 <= j < n; S1[i, j, p] : 0 <= i < m and 0 <= j < n and 0 <= p < k }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[i, j] }"
      child:
        mark: "loops i: threads"
        child:
          schedule: "[m, n, k] -> [{ S0[i, j] -> [(i)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops j: vector, trips 1024"
            child:
              schedule: "[m, n, k] -> [{ S0[i, j] -> [(j)] }]"
              coincident: [ 1 ]
              child:
                mark: "accesses 0: { S0[i, j] -> c[i, j] }"
                child: leaf
    - filter: "{ S1[i, j, p] }"
      child:
        mark: "loops i: product, threads, packed; j; p"
        child:
          schedule: "[m, n, k] -> [{ S1[i, j, p] -> [(i)] }, { S1[i, j, p] -> [(j)] }, { S1[i, j, p] -> [(p)] }]"
          child:
            mark: "accesses 0: { S1[i, j, p] -> c[i, j] }; 3: { S1[i, j, p] -> c[i, j] }"
            child: leaf
