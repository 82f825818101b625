# region at line 10
# S0 is from line 13
# S1 is from line 15
# S2 is from line 18
# Copy_0 is from line 18
domain: "[nr, nq, np] -> { S0[r, q, p] : 0 <= r < nr and 0 <= q < nq and 0 <= p < np; S1[r, q, p, s] : 0 <= r < nr and 0 <= q < nq and 0 <= p < np and 0 <= s < np; S2[r, q, p] : 0 <= r < nr and 0 <= q < nq and 0 <= p < np; Copy_0[nr - 1, nq - 1, p] : nr > 0 and nq > 0 and 0 <= p < np }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops r: threads"
    child:
      schedule: "[nr, nq, np] -> [{ S0[r, q, p] -> [(r)]; S1[r, q, p, s] -> [(r)]; S2[r, q, p] -> [(r)]; Copy_0[r, q, p] -> [(r)] }]"
      coincident: [ 1 ]
      child:
        mark: "local sum_1[nq][np]: double"
        child:
          sequence:
          - filter: "{ S0[r, q, p] }"
            child:
              mark: "loops q"
              child:
                schedule: "[nr, nq, np] -> [{ S0[r, q, p] -> [(q)] }]"
                coincident: [ 1 ]
                child:
                  mark: "loops p: vector, trips 160"
                  child:
                    schedule: "[nr, nq, np] -> [{ S0[r, q, p] -> [(p)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "accesses 0: { S0[r, q, p] -> sum_1[q, p] }"
                      child: leaf
          - filter: "{ S1[r, q, p, s] }"
            child:
              mark: "loops q: product, packed; p; s"
              child:
                schedule: "[nr, nq, np] -> [{ S1[r, q, p, s] -> [(q)] }, { S1[r, q, p, s] -> [(p)] }, { S1[r, q, p, s] -> [(s)] }]"
                child:
                  mark: "accesses 0: { S1[r, q, p, s] -> sum_1[q, p] }; 3: { S1[r, q, p, s] -> sum_1[q, p] }"
                  child: leaf
          - filter: "{ S2[r, q, p]; Copy_0[r, q, p] }"
            child:
              mark: "loops q"
              child:
                schedule: "[nr, nq, np] -> [{ S2[r, q, p] -> [(q)]; Copy_0[r, q, p] -> [(q)] }]"
                coincident: [ 1 ]
                child:
                  mark: "loops p: vector, trips 160"
                  child:
                    schedule: "[nr, nq, np] -> [{ S2[r, q, p] -> [(p)]; Copy_0[r, q, p] -> [(p)] }]"
                    coincident: [ 1 ]
                    child:
                      sequence:
                      - filter: "{ S2[r, q, p] }"
                        child:
                          mark: "accesses 0: { S2[r, q, p] -> sum_1[q, p] }"
                          child: leaf
                      - filter: "{ Copy_0[r, q, p] }"
                        child:
                          mark: "accesses 0: { Copy_0[r, q, p] -> sum_1[q, p] }; 1: { Copy_0[r, q, p] -> sum[p] }"
                          child: leaf
