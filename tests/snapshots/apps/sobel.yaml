# region at line 13
# S0 is from line 22
domain: "[height, width] -> { S0[y, x] : 0 < y <= height - 2 and 0 < x <= width - 2 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops y: threads"
    child:
      schedule: "[height, width] -> [{ S0[y, x] -> [(y)] }]"
      coincident: [ 1 ]
      child:
        mark: "loops x: vector, trips 3998"
        child:
          schedule: "[height, width] -> [{ S0[y, x] -> [(x)] }]"
          coincident: [ 1 ]
