# region at line 10
# S0_0 is from line 12
# S1_1 is from line 15
domain: "[h, w] -> { S0_0[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 4096x_tile < w and 0 <= y <= h + 1 and 128y_tile <= y <= 128y_tile + 129 and 0 <= x < w and 4096x_tile <= x <= 4096x_tile + 4095; S1_1[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 4096x_tile < w and 0 <= y < h and 128y_tile <= y <= 128y_tile + 127 and 0 <= x < w and 4096x_tile <= x <= 4096x_tile + 4095 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops y_tile: threads; x_tile"
    child:
      schedule: "[h, w] -> [{ S0_0[y_tile, x_tile, y, x] -> [(y_tile)]; S1_1[y_tile, x_tile, y, x] -> [(y_tile)] }, { S0_0[y_tile, x_tile, y, x] -> [(x_tile)]; S1_1[y_tile, x_tile, y, x] -> [(x_tile)] }]"
      permutable: 1
      coincident: [ 1, 1 ]
      child:
        mark: "local across_tile[4][4112]: float"
        child:
          mark: "loops y"
          child:
            schedule: "[h, w] -> [{ S0_0[y_tile, x_tile, y, x] -> [(y)]; S1_1[y_tile, x_tile, y, x] -> [(y + 2)] }]"
            child:
              mark: "loops x: vector, trips 4096"
              child:
                schedule: "[h, w] -> [{ S0_0[y_tile, x_tile, y, x] -> [(x)]; S1_1[y_tile, x_tile, y, x] -> [(x)] }]"
                coincident: [ 1 ]
                child:
                  sequence:
                  - filter: "{ S0_0[y_tile, x_tile, y, x] }"
                    child:
                      mark: "accesses 3: { S0_0[y_tile, x_tile, y, x] -> across_tile[y - 4*floor((y)/4), -4096*x_tile + x] }"
                      child: leaf
                  - filter: "{ S1_1[y_tile, x_tile, y, x] }"
                    child:
                      mark: "accesses 0: { S1_1[y_tile, x_tile, y, x] -> across_tile[y - 4*floor((y)/4), -4096*x_tile + x] }; 1: { S1_1[y_tile, x_tile, y, x] -> across_tile[y - 4*floor((y + 1)/4) + 1, -4096*x_tile + x] }; 2: { S1_1[y_tile, x_tile, y, x] -> across_tile[y - 4*floor((y + 2)/4) + 2, -4096*x_tile + x] }"
                      child: leaf
