# region at line 14
# S0 is from line 16
# S1 is from line 18
# S2 is from line 19
# S3 is from line 20
domain: "[batch, inputs, outputs] -> { S0[b, o] : 0 <= b < batch and 0 <= o < outputs; S1[b, o, i] : 0 <= b < batch and 0 <= o < outputs and 0 <= i < inputs; S2[b, o] : 0 <= b < batch and 0 <= o < outputs; S3[b, o] : 0 <= b < batch and 0 <= o < outputs }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[b, o]; S2[b, o] }"
      child:
        mark: "loops b_tile: threads; b: jam 4"
        child:
          schedule: "[batch, inputs, outputs] -> [{ S0[b, o] -> [(floor((b)/16))]; S2[b, o] -> [(floor((b)/16))] }, { S0[b, o] -> [(b)]; S2[b, o] -> [(b)] }]"
          coincident: [ 1, 1 ]
          child:
            mark: "loops o: vector, trips 1024"
            child:
              schedule: "[batch, inputs, outputs] -> [{ S0[b, o] -> [(o)]; S2[b, o] -> [(o)] }]"
              coincident: [ 1 ]
              child:
                sequence:
                - filter: "{ S0[b, o] }"
                  child:
                    mark: "accesses 0: { S0[b, o] -> y[b, o] }"
                    child: leaf
                - filter: "{ S2[b, o] }"
                  child:
                    mark: "accesses 0: { S2[b, o] -> y[b, o] }; 2: { S2[b, o] -> y[b, o] }"
                    child: leaf
    - filter: "{ S1[b, o, i] }"
      child:
        mark: "loops b: product, threads, packed; o; i"
        child:
          schedule: "[batch, inputs, outputs] -> [{ S1[b, o, i] -> [(b)] }, { S1[b, o, i] -> [(o)] }, { S1[b, o, i] -> [(i)] }]"
          child:
            mark: "accesses 0: { S1[b, o, i] -> y[b, o] }; 3: { S1[b, o, i] -> y[b, o] }"
            child: leaf
    - filter: "{ S3[b, o] }"
      child:
        mark: "loops b: threads"
        child:
          schedule: "[batch, inputs, outputs] -> [{ S3[b, o] -> [(b)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops o: vector, trips 1024"
            child:
              schedule: "[batch, inputs, outputs] -> [{ S3[b, o] -> [(o)] }]"
              coincident: [ 1 ]
              child:
                mark: "accesses 0: { S3[b, o] -> y[b, o] }"
                child: leaf
