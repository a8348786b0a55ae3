test('plan', transcript, args: files('errors.txt', 'schemas.txt'), protocol: 'tap')
