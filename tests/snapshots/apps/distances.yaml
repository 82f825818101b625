# region at line 12
# S0 is from line 14
# S1 is from line 17
# S2 is from line 19
domain: "[points, centres, dim] -> { S0[i, j] : 0 <= i < points and 0 <= j < centres; S1[i, j, d] : 0 <= i < points and 0 <= j < centres and 0 <= d < dim; S2[i, j] : 0 <= i < points and 0 <= j < centres }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[i, j] }"
      child:
        mark: "loops i: threads"
        child:
          schedule: "[points, centres, dim] -> [{ S0[i, j] -> [(i)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops j: vector, trips 512"
            child:
              schedule: "[points, centres, dim] -> [{ S0[i, j] -> [(j)] }]"
              coincident: [ 1 ]
              child:
                mark: "accesses 0: { S0[i, j] -> distance[i, j] }"
                child: leaf
    - filter: "{ S1[i, j, d] }"
      child:
        mark: "loops i: product, threads, packed; j; d"
        child:
          schedule: "[points, centres, dim] -> [{ S1[i, j, d] -> [(i)] }, { S1[i, j, d] -> [(j)] }, { S1[i, j, d] -> [(d)] }]"
          child:
            mark: "accesses 0: { S1[i, j, d] -> distance[i, j] }; 5: { S1[i, j, d] -> distance[i, j] }"
            child: leaf
    - filter: "{ S2[i, j] }"
      child:
        mark: "loops i: threads"
        child:
          schedule: "[points, centres, dim] -> [{ S2[i, j] -> [(i)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops j: vector, trips 512"
            child:
              schedule: "[points, centres, dim] -> [{ S2[i, j] -> [(j)] }]"
              coincident: [ 1 ]
              child:
                mark: "accesses 0: { S2[i, j] -> distance[i, j] }"
                child: leaf
