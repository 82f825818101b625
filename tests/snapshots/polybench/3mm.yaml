# region at line 11
# S0 is from line 13
# S1 is from line 15
# S2 is from line 19
# S3 is from line 21
# S4 is from line 25
# S5 is from line 27
domain: "[ni, nj, nk, nl, nm] -> { S0[i, j] : 0 <= i < ni and 0 <= j < nj; S1[i, j, k] : 0 <= i < ni and 0 <= j < nj and 0 <= k < nk; S2[i, j] : 0 <= i < nj and 0 <= j < nl; S3[i, j, k] : 0 <= i < nj and 0 <= j < nl and 0 <= k < nm; S4[i, j] : 0 <= i < ni and 0 <= j < nl; S5[i, j, k] : 0 <= i < ni and 0 <= j < nl and 0 <= k < nj }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[i, j] }"
      child:
        mark: "loops i: threads"
        child:
          schedule: "[ni, nj, nk, nl, nm] -> [{ S0[i, j] -> [(i)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops j: vector, trips 900"
            child:
              schedule: "[ni, nj, nk, nl, nm] -> [{ S0[i, j] -> [(j)] }]"
              coincident: [ 1 ]
    - filter: "{ S1[i, j, k] }"
      child:
        mark: "loops i: product, threads, packed; j; k"
        child:
          schedule: "[ni, nj, nk, nl, nm] -> [{ S1[i, j, k] -> [(i)] }, { S1[i, j, k] -> [(j)] }, { S1[i, j, k] -> [(k)] }]"
    - filter: "{ S2[i, j] }"
      child:
        mark: "loops i: threads"
        child:
          schedule: "[ni, nj, nk, nl, nm] -> [{ S2[i, j] -> [(i)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops j: vector, trips 1100"
            child:
              schedule: "[ni, nj, nk, nl, nm] -> [{ S2[i, j] -> [(j)] }]"
              coincident: [ 1 ]
    - filter: "{ S3[i, j, k] }"
      child:
        mark: "loops i: product, threads, packed; j; k"
        child:
          schedule: "[ni, nj, nk, nl, nm] -> [{ S3[i, j, k] -> [(i)] }, { S3[i, j, k] -> [(j)] }, { S3[i, j, k] -> [(k)] }]"
    - filter: "{ S4[i, j] }"
      child:
        mark: "loops i: threads"
        child:
          schedule: "[ni, nj, nk, nl, nm] -> [{ S4[i, j] -> [(i)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops j: vector, trips 1100"
            child:
              schedule: "[ni, nj, nk, nl, nm] -> [{ S4[i, j] -> [(j)] }]"
              coincident: [ 1 ]
    - filter: "{ S5[i, j, k] }"
      child:
        mark: "loops i: product, threads, packed; j; k"
        child:
          schedule: "[ni, nj, nk, nl, nm] -> [{ S5[i, j, k] -> [(i)] }, { S5[i, j, k] -> [(j)] }, { S5[i, j, k] -> [(k)] }]"
