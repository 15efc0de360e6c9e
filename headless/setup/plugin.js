// Written by `decisis setup` in format 1, and removed by `decisis untrack`.
// It passes each event to `decisis hook opencode`.
import { execFile, spawnSync } from "node:child_process"

const [program, ...words] = ["decisis"]
const TOOLS = new Set(["edit", "write", "apply_patch", "bash"])

export const Decisis = async ({ client, directory }) => {
  // Any failure, such as decisis not being installed, reads as an empty answer and lets the work go on.
  const ask = (event, input, output) =>
    new Promise((resolve) => {
      const child = execFile(program, [...words, "hook", "opencode", event], { timeout: 30000 }, (_, stdout) =>
        resolve(stdout),
      )
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify({ input, output, cwd: directory }))
    })
      .then(JSON.parse)
      .catch(() => ({}))

  // OpenCode has no event for its own end, and `opencode run` does not wait for the one at a stop.
  const tell = (event, input, output) =>
    spawnSync(program, [...words, "hook", "opencode", event], {
      input: JSON.stringify({ input, output, cwd: directory }),
      timeout: 3000,
    })
  process.once("exit", () => {
    for (const sessionID of briefs.keys()) {
      if (stopping.has(sessionID)) tell("session.idle", { sessionID, continuing: true }, said.get(sessionID))
      tell("session.end", { sessionID })
    }
  })

  const briefs = new Map()
  const warnings = new Map()
  const sentBack = new Set()
  const stopping = new Set()
  const denied = new Set()
  const said = new Map()
  const start = (sessionID, source) =>
    briefs.set(sessionID, ask("experimental.chat.system.transform", { sessionID, source }))
  const brief = (sessionID) => (briefs.has(sessionID) ? briefs : start(sessionID, "startup")).get(sessionID)

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const { context } = sessionID ? await brief(sessionID) : {}
      if (context) output.system.push(context)
    },
    "chat.message": async ({ sessionID }, output) => {
      await brief(sessionID)
      said.delete(sessionID)
      const parts = output.parts.filter((part) => part.type === "text")
      const { context } = await ask("chat.message", { sessionID }, { parts })
      if (!context) return
      const id = `prt_${crypto.randomUUID().replaceAll("-", "")}`
      output.parts.push({ id, sessionID, messageID: output.message.id, type: "text", text: context, synthetic: true })
    },
    "tool.execute.before": async (input, output) => {
      if (!TOOLS.has(input.tool)) return
      const { deny, context } = await ask("tool.execute.before", input, output)
      if (deny) denied.add(input.callID)
      if (deny) throw new Error(deny)
      if (context) warnings.set(input.callID, context)
    },
    "tool.execute.after": async (input, output) => {
      const result = { output: output?.output ?? output?.content, metadata: { exit: output?.metadata?.exit } }
      const { context } = await ask("tool.execute.after", input, result)
      if (!TOOLS.has(input.tool)) return
      for (const text of [warnings.get(input.callID), context]) if (text) output.output += `\n\n${text}`
      warnings.delete(input.callID)
    },
    event: async ({ event }) => {
      const sessionID = event.properties?.sessionID
      const part = event.type === "message.part.updated" ? event.properties.part : undefined
      if (part?.type === "text" && part.time?.end) said.set(part.sessionID, { text: part.text })
      if (part?.type === "tool" && part.state?.status === "error" && !denied.delete(part.callID)) {
        const input = { tool: part.tool, sessionID: part.sessionID, callID: part.callID, args: part.state.input }
        await ask("tool.error", input, { error: part.state.error })
      }
      if (event.type === "session.compacted") start(sessionID, "compact")
      if (event.type !== "session.idle") return
      stopping.add(sessionID)
      const continuing = sentBack.delete(sessionID)
      const { deny } = await ask("session.idle", { sessionID, continuing }, said.get(sessionID))
      stopping.delete(sessionID)
      if (!deny) return
      sentBack.add(sessionID)
      const parts = [{ type: "text", text: deny, synthetic: true }]
      await client.session.promptAsync({ path: { id: sessionID }, body: { parts } })
    },
  }
}
