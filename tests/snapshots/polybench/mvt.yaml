# region at line 9
# S0 is from line 11
# S1 is from line 14
domain: "[n] -> { S0[i, j] : 0 <= i < n and 0 <= j < n; S1[i, j] : 0 <= i < n and 0 <= j < n }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops i_tile: threads (joins S1 from copies); i: jam 4"
    child:
      schedule: "[n] -> [{ S0[i, j] -> [(floor((i)/16))]; S1[i, j] -> [(floor((j)/16))] }, { S0[i, j] -> [(i)]; S1[i, j] -> [(j)] }]"
      child:
        mark: "loops j: vector, trips 2000 (joins S0 at the end)"
        child:
          schedule: "[n] -> [{ S0[i, j] -> [(j)]; S1[i, j] -> [(i)] }]"
          child:
            sequence:
            - filter: "{ S0[i, j] }"
            - filter: "{ S1[i, j] }"
