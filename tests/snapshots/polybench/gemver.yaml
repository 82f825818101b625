# region at line 11
# S0 is from line 13
# S1 is from line 16
# S2 is from line 18
# S3 is from line 21
domain: "[n] -> { S0[i, j] : 0 <= i < n and 0 <= j < n; S1[i, j] : 0 <= i < n and 0 <= j < n; S2[i] : 0 <= i < n; S3[i, j] : 0 <= i < n and 0 <= j < n }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[i, j]; S1[i, j] }"
      child:
        mark: "loops j_tile: threads"
        child:
          schedule: "[n] -> [{ S0[i, j] -> [(floor((j)/1008))]; S1[i, j] -> [(floor((i)/1008))] }]"
          coincident: [ 1 ]
          child:
            mark: "loops i: jam 4"
            child:
              schedule: "[n] -> [{ S0[i, j] -> [(i)]; S1[i, j] -> [(j)] }]"
              child:
                mark: "loops j: vector, trips 1008"
                child:
                  schedule: "[n] -> [{ S0[i, j] -> [(j)]; S1[i, j] -> [(i)] }]"
                  coincident: [ 1 ]
                  child:
                    sequence:
                    - filter: "{ S0[i, j] }"
                    - filter: "{ S1[i, j] }"
    - filter: "{ S2[i] }"
      child:
        mark: "loops i: vector, trips 2000"
        child:
          schedule: "[n] -> [{ S2[i] -> [(i)] }]"
          coincident: [ 1 ]
    - filter: "{ S3[i, j] }"
      child:
        mark: "loops i_tile: threads; i: jam 4"
        child:
          schedule: "[n] -> [{ S3[i, j] -> [(floor((i)/16))] }, { S3[i, j] -> [(i)] }]"
          coincident: [ 1, 1 ]
          child:
            mark: "loops j: vector, trips 2000 (joins S3 at the end)"
            child:
              schedule: "[n] -> [{ S3[i, j] -> [(j)] }]"
