/*
 * examples/student: student(id PRIMARY KEY, name), and the result of its query.
 * A row is known by its key, so rows have no order and only the names are symmetric.
 * bench/alloy.py adds the scope.
 */
sig Name {}

one sig Student {
  ids: set Int,
  name: ids -> lone Name,
  result: set Int
} {
  result = {id: ids | id = 1 or (id >= 3 and id <= 5)}
}

/* Integers need enough bits to count all the ids, or the count wraps around. */
pred within[rows, highest: Int] {
  all id: Student.ids | id >= 0 and id <= highest
  #Student.ids <= rows
}
