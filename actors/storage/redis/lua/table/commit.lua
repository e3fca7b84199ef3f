#!lua
return commit()
