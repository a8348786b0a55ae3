SELECT 1ö‰ž“ßØ
