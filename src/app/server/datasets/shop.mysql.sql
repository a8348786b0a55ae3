CREATE TABLE customers (
  id          INTEGER PRIMARY KEY AUTO_INCREMENT,
  name        VARCHAR(100) NOT NULL,
  city        VARCHAR(100),
  referred_by INTEGER,
  FOREIGN KEY (referred_by) REFERENCES customers (id)
);

CREATE TABLE products (
  id       INTEGER PRIMARY KEY AUTO_INCREMENT,
  name     VARCHAR(100) NOT NULL,
  category VARCHAR(100),
  price    DECIMAL(8, 2) NOT NULL CHECK (price >= 0)
);

CREATE TABLE orders (
  id          INTEGER PRIMARY KEY AUTO_INCREMENT,
  customer_id INTEGER,
  placed_at   DATETIME NOT NULL,
  status      VARCHAR(100) NOT NULL CHECK (status IN ('open', 'paid', 'cancelled')),
  shipping    DECIMAL(8, 2),
  FOREIGN KEY (customer_id) REFERENCES customers (id)
);

CREATE TABLE order_items (
  order_id   INTEGER NOT NULL,
  product_id INTEGER NOT NULL,
  quantity   INTEGER NOT NULL CHECK (quantity > 0),
  PRIMARY KEY (order_id, product_id),
  FOREIGN KEY (order_id) REFERENCES orders (id),
  FOREIGN KEY (product_id) REFERENCES products (id)
);
