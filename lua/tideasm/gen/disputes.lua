return { finder = function() return function() end end }
