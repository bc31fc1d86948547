-- Works in Neovim as a person would, and prints what it sees as JSON.
local seen = {}

local function rules(buffer)
  local faults = vim.diagnostic.get(buffer, { severity = { min = vim.diagnostic.severity.WARN } })
  return vim.tbl_map(function(it) return ("%s %d:%d-%d"):format(it.code, it.lnum + 1, it.col, it.end_col) end, faults)
end

local function await(what, condition)
  assert(vim.wait(60000, condition, 20), "waited in vain for " .. what)
end

local function choose(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find(title) ~= nil end })
end

vim.cmd.edit("src/room.ts")
local room = vim.api.nvim_get_current_buf()
await("the server", function() return #vim.lsp.get_clients({ bufnr = room }) == 1 end)

vim.cmd([[%s#// arm#await ctx.storage.setAlarm(/* é😀 */ Date.now() + 15_000);#]])
await("the finding", function() return #rules(room) > 0 end)
seen.edited = rules(room)

vim.fn.search("setAlarm")
choose("none is pending")
await("the finding to clear", function() return #rules(room) == 0 end)
seen.fixed = table.concat(vim.api.nvim_buf_get_lines(room, 0, -1, true), "\n")

-- Neovim watches no files on Linux, so the server has to notice this and ask for a new pull.
vim.cmd.edit("wrangler.toml")
local config = vim.api.nvim_get_current_buf()
await("the server", function() return #vim.lsp.get_clients({ bufnr = config }) == 1 end)
vim.fn.writefile({ "export default {};" }, "src/index.ts")
await("the change on disk", function() return #vim.diagnostic.get(config) > 0 end)
seen.config = vim.diagnostic.get(config)[1].message

io.stdout:write(vim.json.encode(seen))
vim.cmd("qall!")
