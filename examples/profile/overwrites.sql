INSERT INTO profile (handle, city) VALUES ($1, $2)
ON CONFLICT (handle) DO UPDATE SET city = excluded.city;
