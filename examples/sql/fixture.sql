CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT, age INTEGER);
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, category TEXT, price INTEGER, stock INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, product_id INTEGER, quantity INTEGER, status TEXT, year INTEGER);

INSERT INTO customers VALUES
  (1, 'Maya', 'Oslo', 58), (2, 'Omar', 'Lima', 35), (3, 'Ines', 'Oslo', 66), (4, 'Milo', 'Pune', 41),
  (5, 'Chen', 'Kyiv', 63), (6, 'Tariq', 'Lima', 60), (7, 'Lena', 'Kyiv', 52), (8, 'Kofi', 'Oslo', 20),
  (9, 'Sara', 'Lima', 48), (10, 'Yuki', 'Oslo', 34);

INSERT INTO products VALUES
  (1, 'kettle', 'kitchen', 20, 14), (2, 'stapler', 'office', 4, 27), (3, 'desk lamp', 'office', 30, 0),
  (4, 'spade', 'garden', 31, 12), (5, 'toaster', 'kitchen', 25, 25), (6, 'hose', 'garden', 41, 11),
  (7, 'binder', 'office', 44, 5), (8, 'pan', 'kitchen', 29, 0), (9, 'lamp post', 'garden', 73, 20),
  (10, 'chair', 'office', 84, 31);

INSERT INTO orders VALUES
  (1, 4, 3, 4, 'returned', 2024), (2, 1, 6, 7, 'shipped', 2023), (3, 5, 2, 6, 'shipped', 2022),
  (4, 6, 2, 5, 'shipped', 2024), (5, 8, 6, 3, 'returned', 2025), (6, 3, 1, 5, 'open', 2024),
  (7, 7, 1, 7, 'shipped', 2025), (8, 1, 8, 1, 'shipped', 2023), (9, 2, 4, 8, 'shipped', 2024),
  (10, 9, 5, 8, 'open', 2024), (11, 5, 1, 7, 'open', 2023), (12, 6, 9, 6, 'shipped', 2024),
  (13, 5, 9, 2, 'shipped', 2024), (14, 5, 3, 2, 'shipped', 2024), (15, 8, 3, 1, 'open', 2025),
  (16, 1, 4, 6, 'shipped', 2025), (17, 7, 3, 1, 'open', 2025), (18, 6, 4, 3, 'shipped', 2025),
  (19, 2, 3, 7, 'shipped', 2023), (20, 1, 7, 5, 'shipped', 2025), (21, 3, 9, 8, 'returned', 2024),
  (22, 8, 5, 5, 'returned', 2025), (23, 3, 2, 7, 'shipped', 2025), (24, 6, 3, 2, 'returned', 2024);
