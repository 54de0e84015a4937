CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT, age INTEGER);
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, category TEXT, price INTEGER, stock INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, product_id INTEGER, quantity INTEGER, status TEXT, year INTEGER);

INSERT INTO customers VALUES
  (1, 'Maya', 'Kyiv', 30), (2, 'Omar', 'Kyiv', 46), (3, 'Ines', 'Oslo', 28), (4, 'Milo', 'Kyiv', 45),
  (5, 'Chen', 'Pune', 38), (6, 'Tariq', 'Lima', 69), (7, 'Lena', 'Lima', 25), (8, 'Kofi', 'Kyiv', 36),
  (9, 'Sara', 'Lima', 26), (10, 'Yuki', 'Kyiv', 58), (11, 'Marta', 'Accra', 67), (12, 'Ravi', 'Oslo', 51);

INSERT INTO products VALUES
  (1, 'kettle', 'kitchen', 71, 21), (2, 'stapler', 'office', 84, 24), (3, 'desk lamp', 'office', 74, 14),
  (4, 'spade', 'garden', 35, 38), (5, 'toaster', 'kitchen', 5, 0), (6, 'hose', 'garden', 69, 0),
  (7, 'binder', 'office', 52, 17), (8, 'pan', 'kitchen', 41, 19), (9, 'lamp post', 'garden', 47, 37),
  (10, 'chair', 'office', 9, 36), (11, 'tent', 'camping', 34, 28);

INSERT INTO orders VALUES
  (1, 8, 7, 3, 'shipped', 2025), (2, 5, 4, 3, 'returned', 2021), (3, 4, 5, 2, 'open', 2025),
  (4, 9, 8, 1, 'returned', 2025), (5, 11, 10, 3, 'returned', 2023), (6, 9, 4, 1, 'open', 2025),
  (7, 4, 7, 7, 'open', 2021), (8, 8, 2, 9, 'shipped', 2021), (9, 3, 7, 4, 'shipped', 2024),
  (10, 11, 8, 7, 'returned', 2021), (11, 10, 8, 5, 'open', 2021), (12, 10, 1, 10, 'open', 2024),
  (13, 2, 9, 5, 'shipped', 2023), (14, 6, 8, 7, 'shipped', 2024), (15, 6, 5, 4, 'shipped', 2025),
  (16, 10, 6, 8, 'open', 2024), (17, 11, 10, 1, 'shipped', 2025), (18, 6, 5, 7, 'open', 2023),
  (19, 11, 5, 9, 'shipped', 2023), (20, 7, 9, 10, 'open', 2023), (21, 6, 10, 1, 'shipped', 2021),
  (22, 10, 7, 6, 'shipped', 2024), (23, 11, 2, 4, 'shipped', 2023), (24, 9, 3, 5, 'open', 2025),
  (25, 6, 7, 9, 'open', 2024), (26, 1, 9, 9, 'returned', 2025), (27, 8, 8, 7, 'shipped', 2023),
  (28, 6, 9, 7, 'open', 2021), (29, 2, 10, 10, 'open', 2023), (30, 8, 6, 9, 'open', 2023);
