# region at line 9
# S0 is from line 10
# S1 is from line 12
# S2 is from line 14
# S3 is from line 16
domain: "[m, n] -> { S0[i] : 0 <= i < n; S1[i] : 0 <= i < m; S2[i, j] : 0 <= i < m and 0 <= j < n; S3[i, j] : 0 <= i < m and 0 <= j < n }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[i] }"
      child:
        mark: "loops i: vector, trips 2100"
        child:
          schedule: "[m, n] -> [{ S0[i] -> [(i)] }]"
          coincident: [ 1 ]
    - filter: "{ S1[i] }"
      child:
        mark: "loops i: vector, trips 1900"
        child:
          schedule: "[m, n] -> [{ S1[i] -> [(i)] }]"
          coincident: [ 1 ]
    - filter: "{ S2[i, j]; S3[i, j] }"
      child:
        mark: "loops i_tile: threads (joins S3 from copies); i: jam 4"
        child:
          schedule: "[m, n] -> [{ S2[i, j] -> [(floor((i)/16))]; S3[i, j] -> [(floor((i)/16))] }, { S2[i, j] -> [(i)]; S3[i, j] -> [(i)] }]"
          child:
            sequence:
            - filter: "{ S2[i, j] }"
              child:
                mark: "loops j: vector, trips 2100 (joins S2 at the end)"
                child:
                  schedule: "[m, n] -> [{ S2[i, j] -> [(j)] }]"
            - filter: "{ S3[i, j] }"
              child:
                mark: "loops j: vector, trips 2100"
                child:
                  schedule: "[m, n] -> [{ S3[i, j] -> [(j)] }]"
                  coincident: [ 1 ]
