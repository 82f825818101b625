# region at line 11
# S0 is from line 12
# S1 is from line 13
# S2 is from line 15
# S3 is from line 16
# S4 is from line 18
domain: "[n] -> { S0[i] : 0 <= i < n; S1[i] : 0 <= i < n; S2[i, j] : 0 <= i < n and 0 <= j < n; S3[i, j] : 0 <= i < n and 0 <= j < n; S4[i] : 0 <= i < n }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[i] }"
      child:
        mark: "loops i: vector, trips 1300"
        child:
          schedule: "[n] -> [{ S0[i] -> [(i)] }]"
          coincident: [ 1 ]
    - filter: "{ S2[i, j] }"
      child:
        mark: "loops i_tile: threads; i: jam 4"
        child:
          schedule: "[n] -> [{ S2[i, j] -> [(floor((i)/16))] }, { S2[i, j] -> [(i)] }]"
          coincident: [ 1, 1 ]
          child:
            mark: "loops j: vector, trips 1300 (joins S2 at the end)"
            child:
              schedule: "[n] -> [{ S2[i, j] -> [(j)] }]"
    - filter: "{ S1[i]; S3[i, j]; S4[i] }"
      child:
        mark: "loops i_tile: threads; i: jam 4"
        child:
          schedule: "[n] -> [{ S1[i] -> [(floor((i)/16))]; S3[i, j] -> [(floor((i)/16))]; S4[i] -> [(floor((i)/16))] }, { S1[i] -> [(i)]; S3[i, j] -> [(i)]; S4[i] -> [(i)] }]"
          coincident: [ 1, 1 ]
          child:
            sequence:
            - filter: "{ S1[i] }"
            - filter: "{ S3[i, j] }"
              child:
                mark: "loops j: vector, trips 1300 (joins S3 at the end)"
                child:
                  schedule: "[n] -> [{ S3[i, j] -> [(j)] }]"
            - filter: "{ S4[i] }"
