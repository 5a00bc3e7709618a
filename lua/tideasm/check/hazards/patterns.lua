-- Runs the rules that have `find`: a function that is called at each instruction of some classes, and looks around it.

---Where a pattern is looked for.
---@class tideasm.check.PatternSite
---@field code tideasm.check.Code
---@field target tideasm.TargetInfo
---@field node integer  that the rule has selected
---@field class_of fun(node: integer): tideasm.check.Traits
---@field report fun(node: integer, cause: integer?)
---@field is_reported fun(node: integer): boolean?  if so, the fix-it can be taken to stand before it
---@field give_up fun()  the search was cut short; the fix-it before `node` would be safe

---@alias tideasm.check.Pattern fun(site: tideasm.check.PatternSite)

---@type tideasm.check.Engine
return function(job, entries)
  local subject, classes, code = job.subject, job.classes, job.subject.code
  local function class_of(node)
    return classes[select(2, code:node(node))]
  end
  for _, entry in ipairs(entries) do
    local selected, reported = classes:select(entry.rule[2]), {}
    local site = { code = code, target = subject.target, class_of = class_of }
    function site.is_reported(node)
      return reported[node]
    end
    function site.report(node, cause)
      if not reported[node] then
        reported[node] = true
        table.insert(job.found, { entry = entry, node = node, cause = cause })
      end
    end
    function site.give_up()
      if subject.is_conservative then
        site.report(site.node, site.node)
      else
        table.insert(job.found, { entry = entry, node = site.node, is_cut_short = true })
      end
    end
    for _, node in ipairs(next(selected) and code:nodes_of(selected) or {}) do
      site.node = node
      entry.rule.find(site)
    end
  end
end
