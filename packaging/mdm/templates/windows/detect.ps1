# An Intune detection script. Run it as SYSTEM. It exits with 0 if Halofy is healthy, and prints one of:
#   ok | failed: CODE... | not installed | no report

# Intune may start a 32-bit PowerShell, in which ProgramFiles is another folder.
$agent = Join-Path $env:ProgramW6432 'Halofy\halofy-agent.exe'
if (-not (Test-Path -LiteralPath $agent)) {
    Write-Output 'not installed'
    exit 1
}

try {
    $report = & $agent doctor --json 2>$null | Out-String | ConvertFrom-Json
} catch {
    $report = $null
}
if ($report.ok) {
    Write-Output 'ok'
    exit 0
}

$failed = $report.findings | Where-Object { $_.status -eq 'failed' } | ForEach-Object { $_.code } | Select-Object -Unique
if ($failed) {
    Write-Output "failed: $($failed -join ' ')"
} else {
    Write-Output 'no report'
}
exit 1
