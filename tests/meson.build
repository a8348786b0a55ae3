# Each folder here holds the tests of the source folder of the same name.
subdir('value')
subdir('engine')
subdir('function')
subdir('core')
