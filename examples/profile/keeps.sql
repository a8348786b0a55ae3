INSERT INTO profile (handle, city) VALUES ($1, $2)
ON CONFLICT (handle) DO UPDATE SET city = COALESCE(excluded.city, profile.city);
