goal: |
  Write one SQLite query that answers the question. Select only what is asked for. The tables:
  customers(id, name, city, age)
  products(id, name, category, price, stock)
  orders(id, customer_id, product_id, quantity, status, year)
  A status is 'open', 'shipped' or 'returned'.
examples:
  - input: What are the names of the customers who are 40?
    answer: SELECT name FROM customers WHERE age = 40
  - input: What is the price of the product in order 3?
    answer: SELECT price FROM orders JOIN products ON products.id = product_id WHERE orders.id = 3
check: python3 check.py fixture.sql
final_check: python3 check.py final.sql
