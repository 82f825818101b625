# region at line 10
# S0 is from line 11
# S2 is from line 14
# S1_2 is from line 13
# S1_3 is from line 13
domain: "[n] -> { S0[i] : 0 <= i < n; S2[i] : 0 <= i < n; S1_2[i, j] : 0 <= i < n and 0 <= j < i and 64*floor(i/64) <= j; S1_3[i, j] : 0 <= i < n and 0 <= j < i and 64*floor(i/64) > j }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[i] }"
      child:
        mark: "loops i: vector, trips 2000"
        child:
          schedule: "[n] -> [{ S0[i] -> [(i)] }]"
          coincident: [ 1 ]
    - filter: "{ S2[i]; S1_2[i, j]; S1_3[i, j] }"
      child:
        mark: "loops i_tile"
        child:
          schedule: "[n] -> [{ S2[i] -> [(floor((i)/64))]; S1_2[i, j] -> [(floor((i)/64))]; S1_3[i, j] -> [(floor((i)/64))] }]"
          permutable: 1
          child:
            sequence:
            - filter: "{ S1_3[i, j] }"
              child:
                mark: "loops i_tile: threads; i: jam 4"
                child:
                  schedule: "[n] -> [{ S1_3[i, j] -> [(floor((i)/16))] }, { S1_3[i, j] -> [(i)] }]"
                  coincident: [ 1, 1 ]
                  child:
                    mark: "loops j: vector, trips 1000 (joins S1_3 at the end)"
                    child:
                      schedule: "[n] -> [{ S1_3[i, j] -> [(j)] }]"
            - filter: "{ S2[i]; S1_2[i, j] }"
              child:
                mark: "loops i; j"
                child:
                  schedule: "[n] -> [{ S2[i] -> [(i)]; S1_2[i, j] -> [(i)] }, { S2[i] -> [(i)]; S1_2[i, j] -> [(j)] }]"
                  child:
                    sequence:
                    - filter: "{ S2[i] }"
                    - filter: "{ S1_2[i, j] }"
