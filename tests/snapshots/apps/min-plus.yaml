# region at line 12
# S0 is from line 14
# S1 is from line 17
domain: "[n] -> { S0[i, j] : 0 <= i < n and 0 <= j < n; S1[i, j, k] : 0 <= i < n and 0 <= j < n and 0 <= k < n }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[i, j] }"
      child:
        mark: "loops i: threads"
        child:
          schedule: "[n] -> [{ S0[i, j] -> [(i)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops j: vector, trips 1000"
            child:
              schedule: "[n] -> [{ S0[i, j] -> [(j)] }]"
              coincident: [ 1 ]
              child:
                mark: "accesses 0: { S0[i, j] -> next[i, j] }"
                child: leaf
    - filter: "{ S1[i, j, k] }"
      child:
        mark: "loops i: product, threads, packed; j; k"
        child:
          schedule: "[n] -> [{ S1[i, j, k] -> [(i)] }, { S1[i, j, k] -> [(j)] }, { S1[i, j, k] -> [(k)] }]"
          child:
            mark: "accesses 2: { S1[i, j, k] -> next[i, j] }; 3: { S1[i, j, k] -> next[i, j] }"
            child: leaf
