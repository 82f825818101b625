# region at line 15
# S0 is from line 16
# S1 is from line 18
# S2 is from line 19
# S3 is from line 21
# S4 is from line 23
# S5 is from line 25
# S6 is from line 27
domain: "[m, n] -> { S0[k] : 0 <= k < n; S1[k, i] : 0 <= k < n and 0 <= i < m; S2[k] : 0 <= k < n; S3[k, i] : 0 <= k < n and 0 <= i < m; S4[k, j] : 0 <= k < n and k < j < n; S5[k, j, i] : 0 <= k < n and k < j < n and 0 <= i < m; S6[k, j, i] : 0 <= k < n and k < j < n and 0 <= i < m }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "local nrm_1[n]: double"
    child:
      sequence:
      - filter: "{ S0[k] }"
        child:
          mark: "loops k: vector, trips 1200"
          child:
            schedule: "[m, n] -> [{ S0[k] -> [(k)] }]"
            coincident: [ 1 ]
            child:
              mark: "accesses 0: { S0[k] -> nrm_1[k] }"
              child: leaf
      - filter: "{ S4[k, j] }"
        child:
          mark: "loops k: threads"
          child:
            schedule: "[m, n] -> [{ S4[k, j] -> [(k)] }]"
            coincident: [ 1 ]
            child:
              mark: "loops j: vector, trips 600"
              child:
                schedule: "[m, n] -> [{ S4[k, j] -> [(j)] }]"
                coincident: [ 1 ]
      - filter: "{ S1[k, i]; S2[k]; S3[k, i]; S5[k, j, i]; S6[k, j, i] }"
        child:
          mark: "loops wave; k_tile: threads"
          child:
            schedule: "[m, n] -> [{ S1[k, i] -> [(floor((k)/32) + floor((k)/64))]; S2[k] -> [(floor((k)/32) + floor((k)/64))]; S3[k, i] -> [(floor((k)/32) + floor((k)/64))]; S5[k, j, i] -> [(floor((k)/64) + floor((j)/32))]; S6[k, j, i] -> [(floor((k)/64) + floor((j)/32))] }, { S1[k, i] -> [(floor((k)/64))]; S2[k] -> [(floor((k)/64))]; S3[k, i] -> [(floor((k)/64))]; S5[k, j, i] -> [(floor((k)/64))]; S6[k, j, i] -> [(floor((k)/64))] }]"
            coincident: [ 0, 1 ]
            child:
              mark: "loops k"
              child:
                schedule: "[m, n] -> [{ S1[k, i] -> [(k)]; S2[k] -> [(k)]; S3[k, i] -> [(k)]; S5[k, j, i] -> [(k)]; S6[k, j, i] -> [(k)] }]"
                child:
                  sequence:
                  - filter: "{ S1[k, i] }"
                    child:
                      mark: "loops i: vector, trips 1000 (joins S1 at the end)"
                      child:
                        schedule: "[m, n] -> [{ S1[k, i] -> [(i)] }]"
                        child:
                          mark: "accesses 0: { S1[k, i] -> nrm_1[k] }; 3: { S1[k, i] -> nrm_1[k] }"
                          child: leaf
                  - filter: "{ S2[k] }"
                    child:
                      mark: "accesses 0: { S2[k] -> nrm_1[k] }"
                      child: leaf
                  - filter: "{ S3[k, i]; S5[k, j, i] }"
                    child:
                      mark: "loops i: jam 4"
                      child:
                        schedule: "[m, n] -> [{ S3[k, i] -> [(i)]; S5[k, j, i] -> [(i)] }]"
                        child:
                          sequence:
                          - filter: "{ S3[k, i] }"
                          - filter: "{ S5[k, j, i] }"
                            child:
                              mark: "loops j: vector, trips 32"
                              child:
                                schedule: "[m, n] -> [{ S5[k, j, i] -> [(j)] }]"
                                coincident: [ 1 ]
                  - filter: "{ S6[k, j, i] }"
                    child:
                      mark: "loops i: jam 4"
                      child:
                        schedule: "[m, n] -> [{ S6[k, j, i] -> [(i)] }]"
                        coincident: [ 1 ]
                        child:
                          mark: "loops j: vector, trips 32"
                          child:
                            schedule: "[m, n] -> [{ S6[k, j, i] -> [(j)] }]"
                            coincident: [ 1 ]
