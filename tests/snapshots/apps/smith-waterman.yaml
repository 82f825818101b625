# region at line 12
# S0 is from line 13
# S1 is from line 15
# S2 is from line 20
domain: "[n, m] -> { S0[i] : 0 <= i <= n; S1[j] : 0 <= j <= m; S2[i, j] : 0 < i <= n and 0 < j <= m }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[i] }"
      child:
        mark: "loops i: vector, trips 5001"
        child:
          schedule: "[n, m] -> [{ S0[i] -> [(i)] }]"
          coincident: [ 1 ]
    - filter: "{ S1[j] }"
      child:
        mark: "loops j: vector, trips 6001"
        child:
          schedule: "[n, m] -> [{ S1[j] -> [(j)] }]"
          coincident: [ 1 ]
    - filter: "{ S2[i, j] }"
      child:
        mark: "loops wave; i_tile: threads"
        child:
          schedule: "[n, m] -> [{ S2[i, j] -> [(floor((i)/64) + floor((j)/960))] }, { S2[i, j] -> [(floor((i)/64))] }]"
          coincident: [ 0, 1 ]
          child:
            mark: "loops i: jam 4 (along diagonals); j"
            child:
              schedule: "[n, m] -> [{ S2[i, j] -> [(i)] }, { S2[i, j] -> [(j)] }]"
