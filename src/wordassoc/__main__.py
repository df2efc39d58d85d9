from wordassoc.cli import main

main()
