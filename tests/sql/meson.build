test('sql', transcript, args: files('errors.txt', 'spellings.txt'), protocol: 'tap')
