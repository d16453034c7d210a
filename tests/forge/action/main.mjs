import {execSync} from 'node:child_process'
import crypto from 'node:crypto'
import fs from 'node:fs'
import * as core from '@actions/core'

// Azure's client expects this global, which node 18 lacks.
globalThis.crypto ??= crypto.webcrypto

const {env} = process

const helpers = {
  core,
  fs,
  // These packages are loaded on demand, because each takes a second.
  loadArtifact: async () => (await import('@actions/artifact')).default,
  loadCache: () => import('@actions/cache'),
  loadGitHub: () => import('@actions/github'),
  mark: (...words) => console.log(`@@${words.join(' ')}`),
  sh: script => execSync(script, {encoding: 'utf8'}).trim(),
  // Calls a service method directly. The packages would reject a bad request before sending it.
  async call(method, body, token = env.ACTIONS_RUNTIME_TOKEN) {
    const response = await fetch(`${env.ACTIONS_RESULTS_URL}twirp/github.actions.results.api.v1.${method}`, {
      method: 'POST',
      headers: {authorization: `Bearer ${token}`},
      body: JSON.stringify(body),
    })
    return {status: response.status, ...(await response.json())}
  },
}

const AsyncFunction = (async () => {}).constructor
await new AsyncFunction(...Object.keys(helpers), core.getInput('script'))(...Object.values(helpers))
