# region at line 16
# S0 is from line 17
# S1 is from line 18
# S2 is from line 18
# S3 is from line 21
# S4 is from line 23
# S5 is from line 18
# S6 is from line 17
domain: "[height, width] -> { S0[y] : 0 <= y <= 1 and y < height; S1[y, x] : 2 <= y <= height - 4 and 0 <= x <= 1 and x < width; S2[y, x] : 2 <= y <= height - 4 and 2 <= x <= width - 4; S3[y, x, dy, dx] : 2 <= y <= height - 4 and 2 <= x <= width - 4 and -2 <= dy <= 2 and -2 <= dx <= 2; S4[y, x] : 2 <= y <= height - 4 and 2 <= x <= width - 4; S5[y, x] : 2 <= y <= height - 4 and 2 <= x < width and x >= width - 3; S6[y] : 2 <= y < height and y >= height - 3 }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[y] }"
      child:
        mark: "loops y: vector, trips 2"
        child:
          schedule: "[height, width] -> [{ S0[y] -> [(y)] }]"
          coincident: [ 1 ]
    - filter: "{ S1[y, x]; S5[y, x] }"
      child:
        mark: "loops y: vector, trips 2995"
        child:
          schedule: "[height, width] -> [{ S1[y, x] -> [(y)]; S5[y, x] -> [(y)] }]"
          coincident: [ 1 ]
          child:
            sequence:
            - filter: "{ S1[y, x] }"
              child:
                mark: "loops x: unroll 2"
                child:
                  schedule: "[height, width] -> [{ S1[y, x] -> [(x)] }]"
                  coincident: [ 1 ]
            - filter: "{ S5[y, x] }"
              child:
                mark: "loops x: unroll 3"
                child:
                  schedule: "[height, width] -> [{ S5[y, x] -> [(x)] }]"
                  coincident: [ 1 ]
    - filter: "{ S2[y, x]; S3[y, x, dy, dx]; S4[y, x] }"
      child:
        mark: "loops y: threads"
        child:
          schedule: "[height, width] -> [{ S2[y, x] -> [(y)]; S3[y, x, dy, dx] -> [(y)]; S4[y, x] -> [(y)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops x: vector, trips 3995"
            child:
              schedule: "[height, width] -> [{ S2[y, x] -> [(x)]; S3[y, x, dy, dx] -> [(x)]; S4[y, x] -> [(x)] }]"
              coincident: [ 1 ]
              child:
                mark: "local sum_1: i32"
                child:
                  sequence:
                  - filter: "{ S2[y, x] }"
                    child:
                      mark: "accesses 0: { S2[y, x] -> sum_1[] }"
                      child: leaf
                  - filter: "{ S3[y, x, dy, dx] }"
                    child:
                      mark: "loops dy: unroll 5"
                      child:
                        schedule: "[height, width] -> [{ S3[y, x, dy, dx] -> [(dy)] }]"
                        child:
                          mark: "loops dx: unroll 5"
                          child:
                            schedule: "[height, width] -> [{ S3[y, x, dy, dx] -> [(dx)] }]"
                            child:
                              mark: "accesses 0: { S3[y, x, dy, dx] -> sum_1[] }; 3: { S3[y, x, dy, dx] -> sum_1[] }"
                              child: leaf
                  - filter: "{ S4[y, x] }"
                    child:
                      mark: "accesses 0: { S4[y, x] -> sum_1[] }"
                      child: leaf
    - filter: "{ S6[y] }"
      child:
        mark: "loops y: vector, trips 3"
        child:
          schedule: "[height, width] -> [{ S6[y] -> [(y)] }]"
          coincident: [ 1 ]
