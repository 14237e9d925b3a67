-- Edits the files in the working directory with Neovim's own client, and saves them.

local function await(count)
  local arrived = vim.wait(20000, function() return #vim.diagnostic.get(0) == count end, 5)
  assert(arrived, "want " .. count .. " diagnostics, have " .. vim.inspect(vim.diagnostic.get(0)))
end

local function session()
  local client = vim.lsp.start_client({
    name = "tflint-nix",
    cmd = { vim.env.TFLINT_TEST_SERVER },
    root_dir = vim.fn.getcwd(),
    flags = { debounce_text_changes = 0 },
  })

  local function open(name)
    vim.cmd("edit " .. name)
    vim.lsp.buf_attach_client(0, client)
  end

  local function act(kind, row, byte)
    vim.api.nvim_win_set_cursor(0, { row, byte })
    local params = vim.lsp.util.make_range_params(0, "utf-16")
    params.context = { diagnostics = {}, only = { kind } }
    local actions = vim.lsp.buf_request_sync(0, "textDocument/codeAction", params, 20000)[client].result
    assert(#actions == 1, "want one " .. kind .. ", have " .. vim.inspect(actions))
    vim.lsp.util.apply_workspace_edit(actions[1].edit, "utf-16")
  end

  open("two.nix")
  await(2)
  local first = vim.diagnostic.get(0, { lnum = 1 })[1]
  local marked = vim.fn.getline(2):sub(first.col + 1, first.end_col)
  assert(marked == "stdenv.lib", "the diagnostic marks " .. marked)

  vim.fn.append(2, "  stdenv.lib.max")
  await(3)
  act("quickfix", 2, first.col)
  await(2)
  act("source.fixAll", 1, 0)
  await(0)

  open("callee.nix")
  await(1)
  act("quickfix", 1, 14)
  await(0)
  vim.cmd("wall")
end

local ok, failure = pcall(session)
if not ok then
  io.stderr:write(failure, "\n")
  vim.cmd("cquit")
end
vim.cmd("quitall")
